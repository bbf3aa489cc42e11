package halograph;

import com.sun.jna.Pointer;
import com.sun.jna.ptr.PointerByReference;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/**
 * An object of the library, which lives until it is closed. Closing a handle first closes all that
 * were made from it, so any order is safe. Using a closed handle throws IllegalStateException.
 *
 * <p>The garbage collector never closes a handle, because ranks must close theirs together.
 */
public abstract class Handle implements AutoCloseable {
    private final Handle parent;
    private final Consumer<Pointer> destructor;
    private final Deque<Handle> children = new ArrayDeque<>();
    /** The pointer is written under both this and the lock of Calls, so either serves a reader. */
    private final Object pointerLock = new Object();
    private Pointer pointer;

    /** A function of the library that makes an object from its parent, and returns a status. */
    interface Constructor {
        int create(Pointer parent, Pointer options, PointerByReference result);
    }

    /** Makes a handle that has no parent, and no object until it adopts one. */
    Handle(Consumer<Pointer> destructor) {
        this.parent = null;
        this.destructor = destructor;
    }

    Handle(Handle parent, Options options, Constructor constructor, Consumer<Pointer> destructor) {
        this.parent = parent;
        this.destructor = destructor;
        parent.use(owner -> {
            PointerByReference result = new PointerByReference();
            parent.check(options.lend(settings -> constructor.create(owner, settings, result)));
            adopt(result.getValue());
            parent.children.push(this);
        });
    }

    /**
     * Collective. Frees this object and all that were made from it. Closing again does nothing, and
     * neither does closing while the JVM exits.
     */
    @Override
    public final void close() {
        Calls.exclusively(root(), () -> {
            if (!Calls.isExiting()) {
                destroy();
            }
            return null;
        });
    }

    final void adopt(Pointer object) {
        synchronized (pointerLock) {
            pointer = object;
        }
    }

    /** Destroys the children, the newest first, and then the object. The caller holds the lock. */
    final void destroy() {
        Pointer object = pointer;
        if (object == null) {
            return;
        }
        while (!children.isEmpty()) {
            children.peek().destroy();
        }
        adopt(null);
        destructor.accept(object);
        if (parent != null) {
            parent.children.remove(this);
        }
    }

    /** Gives the object to work that has the library to itself, and returns the work's result. */
    final <T> T get(Function<Pointer, T> work) {
        return Calls.exclusively(root(), () -> {
            Calls.requireNotExiting();
            if (pointer == null) {
                throw new IllegalStateException("this " + getClass().getSimpleName() + " is closed"
                        + (parent == null ? "" : ", or what it was made from is"));
            }
            return work.apply(pointer);
        });
    }

    /** Works as {@link #get} does, for work without a result. */
    final void use(Consumer<Pointer> work) {
        get(object -> {
            work.accept(object);
            return null;
        });
    }

    /** Works as {@link #get} does, for work that returns a status. */
    final void call(ToIntFunction<Pointer> work) {
        use(object -> check(work.applyAsInt(object)));
    }

    /** Gives the object, unless it is closed, to a function that is safe beside a running call. */
    final void useConcurrently(Consumer<Pointer> function) {
        synchronized (pointerLock) {
            if (pointer != null) {
                function.accept(pointer);
            }
        }
    }

    /** Throws the context's failure, unless the status is HLG_OK. The caller holds the lock. */
    final void check(int status) {
        if (status != 0) {
            Handle context = root();
            throw new HalographException(Status.of(status), context.pointer == null
                    ? "there is no memory for a context"
                    : CApi.hlg_context_message(context.pointer));
        }
    }

    private Context root() {
        return parent == null ? (Context) this : parent.root();
    }
}
