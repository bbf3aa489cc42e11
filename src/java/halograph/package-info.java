/**
 * The Java binding of halograph: graphs, shortest paths and the live simulation.
 *
 * <p>A program opens a {@link halograph.Context}, makes a {@link halograph.Graph} in it, and gives
 * that to a solver. These rules hold throughout:
 *
 * <ul>
 * <li>Under {@code mpirun}, a method marked Collective is called by every rank of the context, with
 *     the same arguments unless it says otherwise. It succeeds or fails on all of them.
 * <li>No argument may be null unless the method says so. Arrays are not kept, and results are the
 *     caller's own copies.
 * <li>A failure is a {@link halograph.HalographException}, after which the handles remain usable.
 * <li>Any thread may call. The calls of a process run one at a time, as MPI requires here.
 * </ul>
 */
package halograph;
