package dev.hadron.internal.backend;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One round of a {@link Team}'s parts, which its threads claim one at a time. */
public final class SharedWork {
  private final int parts;
  private final IntConsumer part;
  private final AtomicInteger claimed = new AtomicInteger();
  private final AtomicInteger finished = new AtomicInteger();
  private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

  public SharedWork(int parts, IntConsumer part) {
    this.parts = parts;
    this.part = part;
  }

  /** Runs parts until none is left. Never throws, so native code may call it. */
  public void help() {
    for (int next = claimed.getAndIncrement(); next < parts; next = claimed.getAndIncrement()) {
      try {
        part.accept(next);
      } catch (Throwable thrown) {
        failure.compareAndSet(null, thrown);
      }
      finished.incrementAndGet();
    }
  }

  public boolean isFinished() {
    return finished.get() == parts;
  }

  public void throwFailure() {
    switch (failure.get()) {
      case null -> {}
      case RuntimeException exception -> throw exception;
      case Error error -> throw error;
      case Throwable other -> throw new IllegalStateException(other);
    }
  }
}
