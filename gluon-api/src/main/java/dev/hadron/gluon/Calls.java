package dev.hadron.gluon;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Counts the calls in flight, so that closing can wait for them. */
final class Calls {
  private final Map<Object, CompletableFuture<?>> promised = new HashMap<>();
  private int inFlight;
  private boolean closed;

  synchronized void enter() {
    if (closed) {
      throw new IllegalStateException("the predictor has been closed");
    }
    inFlight++;
  }

  /** Has {@link #close} wait for a future too, which is completed just after its call has left. */
  synchronized void promise(CompletableFuture<?> result) {
    var key = new Object();
    promised.put(key, result);
    CompletableFuture<?> _ = result.whenComplete((_, _) -> forget(key));
  }

  private synchronized void forget(Object key) {
    promised.remove(key);
  }

  synchronized void leave() {
    if (--inFlight == 0) {
      notifyAll();
    }
  }

  /**
   * Refuses new calls, and waits for the others even if interrupted, since they use what is about
   * to be freed.
   */
  void close() {
    awaitCalls().forEach(result -> result.handle((_, _) -> this).join());
  }

  private synchronized List<CompletableFuture<?>> awaitCalls() {
    closed = true;
    boolean isInterrupted = false;
    while (inFlight > 0) {
      try {
        wait();
      } catch (InterruptedException e) {
        isInterrupted = true;
      }
    }
    if (isInterrupted) {
      Thread.currentThread().interrupt();
    }
    return List.copyOf(promised.values());
  }
}
