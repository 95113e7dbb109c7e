package dev.hadron.internal.jvm.simd;

import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses the loops. The vector class is loaded by name, since linking it needs the module. */
final class SimdLoader {
  private static final Logger LOG = LoggerFactory.getLogger(Simd.class);

  private SimdLoader() {}

  static Simd load() {
    if (ModuleLayer.boot().findModule("jdk.incubator.vector").isEmpty()) {
      LOG.warn(
          "Using plain loops, which are slower. Start Java with --add-modules"
              + " jdk.incubator.vector.");
      return new PlainSimd();
    }
    try {
      return Class.forName(Simd.class.getPackageName() + ".VectorSimd")
          .asSubclass(Simd.class)
          .getDeclaredConstructor()
          .newInstance();
    } catch (ReflectiveOperationException | LinkageError e) {
      LOG.warn(
          "Using plain loops, which are slower: {}",
          Objects.requireNonNullElse(e.getCause(), e).toString());
      return new PlainSimd();
    }
  }
}
