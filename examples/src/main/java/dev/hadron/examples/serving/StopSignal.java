package dev.hadron.examples.serving;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Tells a thread of Ctrl-C or SIGTERM, and keeps the JVM alive until that thread has cleaned up.
 */
final class StopSignal implements AutoCloseable {
  private static final int CLEANUP_SECONDS = 2 * LoopbackServer.GRACE_SECONDS;

  private final CountDownLatch requested = new CountDownLatch(1);
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private final Thread hook = new Thread(this::requestAndWait);

  StopSignal() {
    Runtime.getRuntime().addShutdownHook(hook);
  }

  private void requestAndWait() {
    requested.countDown();
    closed.completeOnTimeout(false, CLEANUP_SECONDS, TimeUnit.SECONDS).join();
  }

  /** Waits for a signal or an interrupt. */
  void await() {
    try {
      requested.await();
    } catch (InterruptedException _) {
      // The interrupt is spent on this. Left set, it would cut short the wait for requests.
    }
  }

  @Override
  public void close() {
    closed.complete(true);
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException _) {
      // The JVM is shutting down, so the hook has started, and now ends.
    }
  }
}
