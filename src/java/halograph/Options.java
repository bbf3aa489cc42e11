package halograph;

import com.sun.jna.Pointer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToIntFunction;

/**
 * An immutable list of settings, named as the program's long options are, without the dashes. The
 * method that takes them refuses names and values that it does not know.
 */
public final class Options {
    /** The list that leaves every option at its default. */
    public static final Options NONE = new Options(List.of());

    private final List<Setting> settings;

    private record Setting(String name, String value) { }

    private Options(List<Setting> settings) {
        this.settings = settings;
    }

    /** Returns a list that turns on one switch, such as "undirected". */
    public static Options of(String name) {
        return NONE.and(name);
    }

    /** Returns a list that gives one option the value's text. */
    public static Options of(String name, Object value) {
        return NONE.and(name, value);
    }

    /** Returns a longer list, which also turns on a switch. */
    public Options and(String name) {
        return and(name, true);
    }

    /** Returns a longer list, which also gives an option the value's text. */
    public Options and(String name, Object value) {
        List<Setting> longer = new ArrayList<>(settings);
        longer.add(new Setting(Arguments.text(name), Arguments.text(value.toString())));
        return new Options(List.copyOf(longer));
    }

    /** Lends the settings to a function as an hlg_options, and returns the function's status. */
    int lend(ToIntFunction<Pointer> function) {
        Pointer options = CApi.hlg_options_create();
        if (options == null) {
            throw new HalographException(Status.NO_MEMORY, "there is no memory for the options");
        }
        try {
            for (Setting setting : settings) {
                int status = CApi.hlg_options_set(options, setting.name(), setting.value());
                if (status != 0) {
                    throw new HalographException(Status.of(status),
                            "cannot set the option '" + setting.name() + "'");
                }
            }
            return function.applyAsInt(options);
        } finally {
            CApi.hlg_options_destroy(options);
        }
    }
}
