package dev.hadron.gluon;

/** Counts the calls in flight, so that closing can wait for them. */
final class Calls {
  private int inFlight;
  private boolean closed;

  synchronized void enter() {
    if (closed) {
      throw new IllegalStateException("the predictor has been closed");
    }
    inFlight++;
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
  synchronized void close() {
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
