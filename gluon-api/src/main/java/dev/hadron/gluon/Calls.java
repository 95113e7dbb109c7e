package dev.hadron.gluon;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Counts the calls in flight, so that closing can wait for them. */
final class Calls {
  private final Set<CompletableFuture<?>> promised = ConcurrentHashMap.newKeySet();
  private int inFlight;
  private boolean closed;

  synchronized void enter() {
    if (closed) {
      throw new IllegalStateException("the predictor has been closed");
    }
    inFlight++;
  }

  /** Has {@link #close} wait for a future too, which is completed just after its call has left. */
  void promise(CompletableFuture<?> result) {
    promised.add(result);
    CompletableFuture<?> _ = result.whenComplete((_, _) -> promised.remove(result));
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
    awaitCalls();
    promised.forEach(result -> result.handle((_, _) -> this).join());
  }

  private synchronized void awaitCalls() {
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
  }
}
