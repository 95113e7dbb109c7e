package dev.hadron.examples.serving;

import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An HTTP server that only this machine can reach, with a virtual thread for each request. */
final class LoopbackServer implements AutoCloseable {
  static final int GRACE_SECONDS = 5;

  private static final String HOST = "127.0.0.1";
  private static final int BACKLOG = 1024;

  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
  private final HttpServer server;

  /** Starts to serve. Port 0 stands for any that is free. */
  LoopbackServer(int port, HttpHandler handler) {
    // Headers and body are written apart, and TCP would hold the body back for 40 ms.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    try {
      var address = new InetSocketAddress(InetAddress.ofLiteral(HOST), port);
      server = HttpServer.create(address, BACKLOG, "/", handler);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot listen on port %s: %s. Choose another with --port."
              .formatted(port, e.getMessage()),
          e);
    }
    server.setExecutor(threads);
    server.start();
  }

  String url() {
    return "http://" + HOST + ":" + server.getAddress().getPort();
  }

  /** Takes no more requests, and gives those in flight some time to finish. */
  @Override
  public void close() {
    server.stop(GRACE_SECONDS);
    threads.close();
  }
}
