package dev.hadron.internal.base;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A value made at first use. Unlike a static initializer, a failure reaches each caller as itself,
 * and does not turn into {@code NoClassDefFoundError}.
 */
public final class Lazy<T> {
  private final Supplier<T> maker;
  private volatile @Nullable T value;

  public Lazy(Supplier<T> maker) {
    this.maker = maker;
  }

  public T get() {
    T made = value;
    return made != null ? made : make();
  }

  private synchronized T make() {
    T made = value;
    if (made == null) {
      made = maker.get();
      value = made;
    }
    return made;
  }
}
