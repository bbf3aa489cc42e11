package halograph;

import com.sun.jna.Function;
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import java.io.IOException;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.Map;
import java.util.Optional;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Stream;

/** Finds libhalograph, and loads it so that MPI can start inside a JVM. */
final class Loader {
    private static final String LIBRARY = "libhalograph.so.0";
    private static final String PROPERTY = "halograph.library";
    /** The manifest's entry for the way from the installed jar to the installed library. */
    private static final String FOLDER_ATTRIBUTE = "Halograph-Library-Folder";

    /** RTLD_LAZY | RTLD_GLOBAL. Open MPI's plugins may expect its symbols to be global. */
    private static final int OPEN_FLAGS = 0x001 | 0x100;

    /**
     * The JVM raises and handles SIGSEGV in normal work, as for null checks and safepoints, and
     * dies if another handler gets it. These variables keep Open MPI, UCX, PSM and PSM2 from
     * installing theirs.
     */
    private static final Map<String, String> NO_SIGNAL_HANDLERS = Map.of(
            "OMPI_MCA_opal_signal", "",
            "UCX_ERROR_SIGNALS", "",
            "UCX_DEBUG_SIGNO", "0",
            "IPATH_NO_BACKTRACE", "1",
            "HFI_NO_BACKTRACE", "1");

    private static boolean loaded;

    private Loader() { }

    /** Binds the methods of {@link CApi}, unless that has been done. */
    static synchronized void load() {
        if (loaded) {
            return;
        }
        NO_SIGNAL_HANDLERS.forEach(Loader::setUnlessSet);
        String path = System.getProperty(PROPERTY);
        if (path == null) {
            path = findNearJar().map(Path::toString).orElse(LIBRARY);
        }
        try {
            Native.register(CApi.class, NativeLibrary.getInstance(path, Map.of(
                    Library.OPTION_OPEN_FLAGS, OPEN_FLAGS,
                    Library.OPTION_STRING_ENCODING, "UTF-8")));
        } catch (UnsatisfiedLinkError cause) {
            throw new HalographException(Status.FAILED, "cannot load " + path + "; pass -D"
                    + PROPERTY + "=PATH with the path of " + LIBRARY, cause);
        }
        Calls.stopAtExit();
        loaded = true;
    }

    private static void setUnlessSet(String name, String value) {
        Function.getFunction(Platform.C_LIBRARY_NAME, "setenv")
                .invokeInt(new Object[] {name, value, 0});
    }

    /** Looks beside the jar, as in a build tree, and then where an installation has the library. */
    private static Optional<Path> findNearJar() {
        CodeSource source = Loader.class.getProtectionDomain().getCodeSource();
        URL location = source == null ? null : source.getLocation();
        if (location == null || !"file".equals(location.getProtocol())) {
            return Optional.empty();
        }
        try {
            Path jar = Path.of(location.toURI()).toRealPath();
            return Stream.concat(Stream.of("."), installedFolder(jar).stream())
                    .map(folder -> jar.resolveSibling(folder).resolve(LIBRARY).normalize())
                    .filter(Files::exists)
                    .findFirst();
        } catch (IOException | URISyntaxException notInAJar) {
            return Optional.empty();
        }
    }

    private static Optional<String> installedFolder(Path jar) throws IOException {
        try (JarFile file = new JarFile(jar.toFile())) {
            return Optional.ofNullable(file.getManifest())
                    .map(Manifest::getMainAttributes)
                    .map(attributes -> attributes.getValue(FOLDER_ATTRIBUTE));
        }
    }
}
