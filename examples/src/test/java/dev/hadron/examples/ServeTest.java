package dev.hadron.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.hadron.testing.Scoped;
import java.io.IOException;
import java.io.StringWriter;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Scoped
class ServeTest {
  private static final String[] LABELS = {"\"red\"\n\\", "grün", "<blue>"};
  private static final int MAX_BYTES = 5000;

  @TempDir Path folder;
  private final HttpClient client =
      HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
  private final CompletableFuture<Integer> status = new CompletableFuture<>();
  private Path model;
  private Thread server;
  private URI url;

  @BeforeEach
  void start() {
    model = ColourModel.export(folder, LABELS);
    var firstLine = new CompletableFuture<String>();
    var out =
        new StringWriter() {
          @Override
          public void flush() {
            firstLine.complete(toString().strip());
          }
        };
    var err = new StringWriter();
    server =
        Thread.ofPlatform()
            .start(
                () -> {
                  status.complete(
                      Run.execute(
                          out,
                          err,
                          "serve",
                          model,
                          "--port=0",
                          "--max-bytes=" + MAX_BYTES,
                          "--max-pixels=2500"));
                  firstLine.complete(err.toString());
                });
    assertTrue(firstLine.join().startsWith("listening on http://127.0.0.1:"), firstLine.join());
    url = URI.create(firstLine.join().substring("listening on ".length()));
  }

  @AfterEach
  void stop() throws InterruptedException {
    client.close();
    server.interrupt();
    server.join();
    assertEquals(0, status.join());
  }

  private static HttpRequest request(String method, URI to, byte[] body) {
    return HttpRequest.newBuilder(to).method(method, BodyPublishers.ofByteArray(body)).build();
  }

  private HttpResponse<String> send(String method, URI to, byte[] body) throws Exception {
    return client.send(request(method, to, body), BodyHandlers.ofString());
  }

  private static JsonNode json(int status, HttpResponse<String> response) throws IOException {
    assertEquals(status, response.statusCode(), response.body());
    assertEquals(List.of("application/json"), response.headers().allValues("Content-Type"));
    return new ObjectMapper().readTree(response.body());
  }

  private String error(int status, byte[] body) throws Exception {
    return json(status, send("POST", url, body)).get("error").textValue();
  }

  @Test
  void eachOfManyClientsGetsItsOwnAnswer() throws IOException {
    var responses = new ArrayList<CompletableFuture<HttpResponse<String>>>();
    for (int i = 0; i < 24; i++) {
      byte[] image = ColourModel.png(0xFF0000 >> (8 * (i % 3)), 4 + i % 4);
      responses.add(client.sendAsync(request("POST", url, image), BodyHandlers.ofString()));
    }
    for (int i = 0; i < responses.size(); i++) {
      JsonNode guesses = json(200, responses.get(i).join()).get("predictions");
      assertEquals(3, guesses.size());
      assertEquals(i % 3, guesses.get(0).get("class").intValue());
      assertEquals(LABELS[i % 3], guesses.get(0).get("label").textValue());
      assertEquals(Math.E / (Math.E + 2), guesses.get(0).get("probability").doubleValue(), 1e-6);
    }
  }

  @Test
  void aBadImageIsTheClientsFault() throws Exception {
    byte[] image = ColourModel.png(0, 50);
    assertEquals("cannot decode the image: it is empty", error(400, new byte[0]));
    assertEquals(
        "cannot decode the image: the PNG data is truncated", error(400, Arrays.copyOf(image, 50)));
    assertTrue(error(400, ColourModel.png(0, 51)).endsWith("at most 2,500 are allowed"));
    json(200, send("POST", url, image));
  }

  @Test
  void aLargeBodyIsRefusedWithAnAnswer() throws Exception {
    json(200, send("POST", url, Arrays.copyOf(ColourModel.png(0, 4), MAX_BYTES)));
    for (int length : new int[] {MAX_BYTES + 1, 20 << 20}) {
      assertEquals(
          "the body has more than the 5000 bytes that are allowed", error(413, new byte[length]));
    }
  }

  @Test
  void otherPathsAndMethodsAreRefused() throws Exception {
    json(404, send("POST", url.resolve("/predictions"), ColourModel.png(0, 4)));
    HttpResponse<String> get = send("GET", url, new byte[0]);
    assertEquals("POST the bytes of an image to /predict", json(405, get).get("error").textValue());
    assertEquals(List.of("POST"), get.headers().allValues("Allow"));
    assertEquals(405, send("HEAD", url, new byte[0]).statusCode());
  }

  @Test
  void aPortInUseIsNamed() {
    Run second = Run.of("serve", model, "--port", url.getPort());
    assertEquals(1, second.status());
    assertTrue(
        second.errors().getFirst().startsWith("error: cannot listen on port " + url.getPort()));
  }

  @Test
  void stoppingFreesThePort() throws InterruptedException {
    server.interrupt();
    server.join();
    assertThrows(ConnectException.class, () -> send("GET", url, new byte[0]));
  }
}
