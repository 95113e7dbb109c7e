package dev.hadron.internal.symbol.json;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.JsonEOFException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serial;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.jspecify.annotations.Nullable;

/**
 * A parsed value, and its place in the file for errors.
 *
 * @param value a map, a list, a string, a number, or {@link #ABSENT}
 */
record Json(Object value, String place) {
  private static final Object ABSENT = new Object();
  private static final long MAX_BYTES = 1L << 28;

  /** About 100,000 nodes. It bounds the heap that a small compressed file can take. */
  private static final long MAX_TOKENS = 4_000_000;

  /** Loops and branches eight deep. */
  private static final int MAX_DEPTH = 40;

  private static final int GZIP_MAGIC = 0x1f8b;

  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxDocumentLength(MAX_BYTES)
                  .maxStringLength((int) MAX_BYTES)
                  .maxTokenCount(MAX_TOKENS)
                  .maxNestingDepth(MAX_DEPTH)
                  .build())
          .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  /** Reads one document, which may be compressed with gzip. */
  static Json parse(InputStream stream) throws IOException {
    var buffered = new BufferedInputStream(stream);
    buffered.mark(2);
    boolean isCompressed = (buffered.read() << 8 | buffered.read()) == GZIP_MAGIC;
    buffered.reset();
    try (JsonParser parser =
        FACTORY.createParser(isCompressed ? new GZIPInputStream(buffered) : buffered)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new IOException("it does not start with {, as a symbol file does");
      }
      var document = new Json(read(parser), "");
      if (parser.nextToken() != null) {
        throw new IOException(at(parser.currentTokenLocation()) + "there is more after the graph");
      }
      return document;
    } catch (JsonEOFException e) {
      throw new IOException(at(e.getLocation()) + "the file is truncated", e);
    } catch (JsonProcessingException e) {
      throw new IOException(
          at(e.getLocation())
              + "it is not a symbol file's JSON: "
              + e.getOriginalMessage()
                  .replaceFirst("(?s) \\((start marker|for \\w+ starting) at .*", ""),
          e);
    }
  }

  private static String at(@Nullable JsonLocation location) {
    return location == null
        ? ""
        : "at line " + location.getLineNr() + ", column " + location.getColumnNr() + ": ";
  }

  private static Object read(JsonParser parser) throws IOException {
    if (parser.currentToken() == JsonToken.START_OBJECT) {
      var members = new LinkedHashMap<String, Object>();
      while (parser.nextToken() != JsonToken.END_OBJECT) {
        String key = parser.currentName();
        parser.nextToken();
        members.put(key, read(parser));
      }
      return members;
    }
    if (parser.currentToken() == JsonToken.START_ARRAY) {
      var items = new ArrayList<Object>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(read(parser));
      }
      return items;
    }
    return parser.currentToken() == JsonToken.VALUE_NULL
        ? ABSENT
        : parser.currentToken().isNumeric() ? parser.getNumberValue() : parser.getText();
  }

  boolean isPresent() {
    return !value.equals(ABSENT);
  }

  Json at(String otherPlace) {
    return new Json(value, otherPlace);
  }

  Json get(String key) {
    if (!(value instanceof Map<?, ?> members)) {
      throw mustBe("an object");
    }
    return new Json(Objects.requireNonNullElse(members.get(key), ABSENT), within(key));
  }

  /** The members of an object, of which an absent one has none. */
  Map<String, Json> members() {
    if (isPresent() && !(value instanceof Map)) {
      throw mustBe("an object");
    }
    var members = new LinkedHashMap<String, Json>();
    if (value instanceof Map<?, ?> map) {
      map.keySet().forEach(key -> members.put((String) key, get((String) key)));
    }
    return members;
  }

  List<Json> items() {
    if (!(value instanceof List<?> items)) {
      throw mustBe("a list");
    }
    return IntStream.range(0, items.size())
        .mapToObj(i -> new Json(items.get(i), place + "[" + i + "]"))
        .toList();
  }

  String text() {
    if (!(value instanceof String || value instanceof Number)) {
      throw mustBe("text");
    }
    return value.toString();
  }

  int index() {
    if (!(value instanceof Integer number) || number < 0) {
      throw mustBe(
          "a whole number from 0 up" + (value instanceof Number ? ", but it is " + value : ""));
    }
    return number;
  }

  private String within(String key) {
    return place.isEmpty() ? key : place + "." + key;
  }

  private Malformed mustBe(String kind) {
    return malformed(isPresent() ? "it must be " + kind : "it is missing");
  }

  Malformed malformed(String problem) {
    return new Malformed("at " + place + ": " + problem);
  }

  /** An error that already has its place. */
  static final class Malformed extends RuntimeException {
    @Serial private static final long serialVersionUID = 1;

    private Malformed(String message) {
      super(message);
    }
  }
}
