package halograph;

import com.sun.jna.Callback;
import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;

/**
 * The functions of halograph.h that the binding calls, under their own names. A scalar result is an
 * array of one item. They trust their arguments, so they are called only through a {@link Handle}.
 */
final class CApi {
    private CApi() { }

    /** The type hlg_listener. */
    interface Listener extends Callback {
        void invoke(Pointer user, int event, Pointer text);
    }

    static native Pointer hlg_options_create();
    static native int hlg_options_set(Pointer options, String name, String value);
    static native void hlg_options_destroy(Pointer options);

    static native int hlg_context_create(int communicator, Pointer options, Listener listener,
            Pointer user, PointerByReference context);
    static native void hlg_context_destroy(Pointer context);
    static native String hlg_context_message(Pointer context);
    static native String hlg_context_backend(Pointer context);
    static native int hlg_context_rank(Pointer context);
    static native int hlg_context_ranks(Pointer context);
    static native void hlg_context_stop(Pointer context);
    static native int hlg_argmin(Pointer context, long count, double[] values, long[] ids,
            double[] value, long[] id);

    static native int hlg_graph_load(Pointer context, String input, Pointer options,
            PointerByReference graph);
    static native int hlg_graph_from_edges(Pointer context, long count, long[] from, long[] to,
            double[] weights, Pointer options, PointerByReference graph);
    static native int hlg_graph_from_lists(Pointer context, long lists, long[] ids, long[] offsets,
            long[] neighbours, double[] weights, Pointer options, PointerByReference graph);
    static native int hlg_graph_from_raster(Pointer context, long width, long height,
            double[] costs, Pointer options, PointerByReference graph);
    static native void hlg_graph_destroy(Pointer graph);
    static native long hlg_graph_get(Pointer graph, int fact);
    static native void hlg_graph_local_ids(Pointer graph, long[] ids);

    static native int hlg_sssp_create(Pointer graph, Pointer options, PointerByReference sssp);
    static native void hlg_sssp_destroy(Pointer sssp);
    static native int hlg_sssp_solve(Pointer sssp, long[] sources, long count);
    static native int hlg_sssp_solve_within(Pointer sssp, long[] sources, long count, double cutoff,
            long[] targets, long targetCount);
    static native int hlg_sssp_update(Pointer sssp, long[] from, long[] to, double[] weights,
            long count);
    static native int hlg_sssp_distances(Pointer sssp, PointerByReference distances);
    static native int hlg_sssp_distances_of(Pointer sssp, long[] ids, long count,
            double[] distances);
    static native int hlg_sssp_reached(Pointer sssp, PointerByReference ids,
            PointerByReference distances, long[] count);
    static native int hlg_sssp_parents(Pointer sssp, PointerByReference parents);
    static native int hlg_sssp_origins(Pointer sssp, PointerByReference origins);
    static native int hlg_sssp_summarize(Pointer sssp, long[] reached, double[] sum,
            double[] maximum);
    static native int hlg_sssp_path(Pointer sssp, long target, PointerByReference path,
            long[] length);
    static native int hlg_sssp_verify(Pointer sssp);

    static native int hlg_distances_create(Pointer graph, Pointer options,
            PointerByReference solver);
    static native void hlg_distances_destroy(Pointer solver);
    static native int hlg_distances_table(Pointer solver, long[] sources, long sourceCount,
            long[] targets, long targetCount, double[] distances);
    static native int hlg_distances_pairs(Pointer solver, long[] sources, long[] targets,
            long count, double[] distances);
    static native int hlg_distances_summarize(Pointer solver, long[] pairs, long[] reached,
            double[] sum, double[] maximum);
    static native int hlg_distances_paths(Pointer solver, PointerByReference starts,
            PointerByReference ids);

    static native int hlg_route_create(Pointer graph, Pointer options, PointerByReference route);
    static native void hlg_route_destroy(Pointer route);
    static native int hlg_route_add_goals(Pointer route, long[] ids, long count, String group);
    static native int hlg_route_clear_goals(Pointer route);
    static native int hlg_route_solve_goals(Pointer route);
    static native int hlg_route_add_agents(Pointer route, long[] ids, long count, String group,
            long[] agents);
    static native int hlg_route_step(Pointer route, long ticks);
    static native int hlg_route_remove_agents(Pointer route, long[] agents, long count);
    static native int hlg_route_change(Pointer route, long[] from, long[] to, double[] costs,
            long count);
    static native int hlg_route_reset(Pointer route);
    static native long hlg_route_get(Pointer route, int fact);
    static native void hlg_route_positions(Pointer route, long[] ids, long[] states);
    static native void hlg_route_times(Pointer route, long[] arrivals, long[] waits);
    static native void hlg_route_groups(Pointer route, long[] groups);
    static native String hlg_route_group_name(Pointer route, long group);
    static native int hlg_route_path(Pointer route, long agent, PointerByReference ids,
            PointerByReference ticks, long[] length);
    static native int hlg_route_verify(Pointer route);
}
