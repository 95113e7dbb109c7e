package dev.hadron.internal.base;

import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Where the user's code made a call. Capturing one costs microseconds, so it is a debug switch. */
public final class CallSite {
  private static final List<String> LIBRARY =
      List.of(
          "java.",
          "jdk.",
          "dev.hadron.internal.",
          "dev.hadron.engine.",
          "dev.hadron.ops.",
          "dev.hadron.gluon.");
  private static final Lazy<AtomicBoolean> ENABLED =
      new Lazy<>(() -> new AtomicBoolean(Settings.callSites()));

  private final Throwable stack = new Throwable();

  private CallSite() {}

  /** Returns the current call site, or null if the switch is off. */
  public static @Nullable CallSite capture() {
    return ENABLED.get().get() ? new CallSite() : null;
  }

  /** Sets the switch, and returns what it was. */
  public static boolean enable(boolean enabled) {
    return ENABLED.get().getAndSet(enabled);
  }

  /** Returns the innermost frame outside the library; on its own threads, the outermost inside. */
  @Override
  public String toString() {
    String site = "an unknown place";
    for (StackTraceElement frame : stack.getStackTrace()) {
      String name = frame.getClassName();
      if (!isLibrary(name)) {
        return frame.toString();
      }
      if (name.startsWith("dev.hadron.")) {
        site = frame.toString();
      }
    }
    return site;
  }

  private static boolean isLibrary(String className) {
    return className.matches("dev\\.hadron\\.[^.]+")
        || LIBRARY.stream().anyMatch(className::startsWith);
  }
}
