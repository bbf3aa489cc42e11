package halograph;

/** What has become of an agent. The constants are in the order of hlg_agent_state. */
public enum AgentState {
    /** The agent waits for its start to become free, or for the simulation to begin. */
    OFF_MAP,
    /** The agent is on its way. */
    ON_MAP,
    /** The agent has reached a goal. It keeps its number until it is removed. */
    ARRIVED,
    /** No path leads to the agent's goals. It walks on if one opens. */
    CUT_OFF,
    /** Others block the agent's path for good. Only a run to the end, in C, decides this. */
    DEADLOCKED,
    /** The agent has been taken out of the simulation. */
    REMOVED
}
