package dev.hadron.examples.serving;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.sun.net.httpserver.HttpExchange;
import dev.hadron.examples.serving.Classifier.Guess;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.List;

/** An HTTP status and the fields of a JSON object. */
record Answer(int status, Fields fields) {
  private static final JsonFactory JSON = new JsonFactory();
  private static final int NO_BODY = -1;

  interface Fields {
    void writeTo(JsonGenerator json) throws IOException;
  }

  static Answer of(List<Guess> guesses, boolean areProbabilities) {
    return new Answer(
        HttpURLConnection.HTTP_OK,
        json -> {
          json.writeArrayFieldStart("predictions");
          for (Guess guess : guesses) {
            json.writeStartObject();
            json.writeNumberField("class", guess.index());
            json.writeStringField("label", guess.label());
            json.writeNumberField(areProbabilities ? "probability" : "score", guess.score());
            json.writeEndObject();
          }
          json.writeEndArray();
        });
  }

  static Answer error(int status, String message) {
    return new Answer(status, json -> json.writeStringField("error", message));
  }

  void send(HttpExchange exchange) throws IOException {
    var body = new ByteArrayOutputStream();
    try (JsonGenerator json = JSON.createGenerator(body)) {
      json.writeStartObject();
      fields.writeTo(json);
      json.writeEndObject();
      json.writeRaw('\n');
    }
    exchange.getResponseHeaders().set("Content-Type", "application/json");
    if (exchange.getRequestMethod().equals("HEAD")) {
      exchange.sendResponseHeaders(status, NO_BODY);
    } else {
      exchange.sendResponseHeaders(status, body.size());
      body.writeTo(exchange.getResponseBody());
    }
  }
}
