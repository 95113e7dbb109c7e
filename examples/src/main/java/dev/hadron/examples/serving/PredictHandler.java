package dev.hadron.examples.serving;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_BAD_REQUEST;
import static java.net.HttpURLConnection.HTTP_ENTITY_TOO_LARGE;
import static java.net.HttpURLConnection.HTTP_INTERNAL_ERROR;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_UNAVAILABLE;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.hadron.HadronException;
import dev.hadron.NDArray;
import dev.hadron.OutOfDeviceMemoryException;
import dev.hadron.gluon.image.ImageDecoder;
import dev.hadron.gluon.image.InvalidImageException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.util.concurrent.Semaphore;

/** Answers one request: an image is POSTed, and its classes come back. */
final class PredictHandler implements HttpHandler {
  static final String PATH = "/predict";

  private static final String USAGE = "POST the bytes of an image to " + PATH;
  private static final int DISCARD_BUFFER_BYTES = 1 << 13;
  private static final long MAX_DISCARDED_BYTES = 1 << 30;

  private final Classifier classifier;
  private final ImageDecoder decoder;
  private final int maxBytes;
  private final PrintWriter log;

  /** Threads are unbounded, and a small body can decode to hundreds of megabytes. */
  private final Semaphore turns = new Semaphore(Runtime.getRuntime().availableProcessors(), true);

  PredictHandler(Classifier classifier, int maxBytes, int maxPixels, PrintWriter log) {
    this.classifier = classifier;
    this.decoder = classifier.decoder().maxBytes(maxBytes).maxPixels(maxPixels);
    this.maxBytes = maxBytes;
    this.log = log;
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      Answer answer;
      try {
        answer = answer(exchange);
      } catch (InvalidImageException e) {
        answer = Answer.error(HTTP_BAD_REQUEST, e.getMessage() + formHint(exchange));
      } catch (OutOfDeviceMemoryException | OutOfMemoryError _) {
        answer = Answer.error(HTTP_UNAVAILABLE, "there is too little memory for this image");
      } catch (HadronException e) {
        // The engine takes no new work once the JVM has begun to shut down.
        answer = Answer.error(HTTP_UNAVAILABLE, String.valueOf(e.getMessage()));
      } catch (RuntimeException e) {
        e.printStackTrace(log);
        answer = Answer.error(HTTP_INTERNAL_ERROR, "the model failed; see the server's log");
      }
      discard(exchange.getRequestBody());
      answer.send(exchange);
    }
  }

  private Answer answer(HttpExchange exchange) throws IOException {
    if (!PATH.equals(exchange.getRequestURI().getPath())) {
      return Answer.error(HTTP_NOT_FOUND, USAGE);
    }
    if (!exchange.getRequestMethod().equals("POST")) {
      exchange.getResponseHeaders().set("Allow", "POST");
      return Answer.error(HTTP_BAD_METHOD, USAGE);
    }
    InputStream body = exchange.getRequestBody();
    byte[] bytes = body.readNBytes(maxBytes);
    if (body.read() >= 0) {
      return Answer.error(
          HTTP_ENTITY_TOO_LARGE,
          "the body has more than the " + maxBytes + " bytes that are allowed");
    }
    turns.acquireUninterruptibly(); // only now, so that a slow sender holds up nobody
    try (NDArray image = decoder.decode(bytes)) {
      return Answer.of(classifier.classify(image), classifier.givesProbabilities());
    } finally {
      turns.release();
    }
  }

  private static String formHint(HttpExchange exchange) {
    String type = exchange.getRequestHeaders().getFirst("Content-Type");
    return type != null && type.startsWith("multipart/")
        ? ". Send the file as the whole body, as curl --data-binary does, and not in a form."
        : "";
  }

  /** Closing a socket with unread data resets it, and the client would never see the answer. */
  private static void discard(InputStream body) throws IOException {
    byte[] buffer = new byte[DISCARD_BUFFER_BYTES];
    long discarded = 0;
    for (int count; discarded < MAX_DISCARDED_BYTES && (count = body.read(buffer)) >= 0; ) {
      discarded += count;
    }
  }
}
