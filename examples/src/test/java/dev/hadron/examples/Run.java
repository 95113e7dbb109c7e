package dev.hadron.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.internal.base.CallSite;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A finished call of {@code examples/run}. */
record Run(int status, List<String> out, List<String> err) {
  static Run of(Object... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int status = execute(out, err, arguments);
    return new Run(status, out.toString().lines().toList(), err.toString().lines().toList());
  }

  /** Runs a training example, which prints on standard output. */
  static Run training(String name, Path folder, Object... options) {
    CallSite.enable(false); // the kit restores this; a whole training needs no stack traces
    PrintStream original = System.out;
    var printed = new ByteArrayOutputStream();
    System.setOut(new PrintStream(printed, true, UTF_8));
    try {
      Run run = of(Stream.concat(Stream.of(name, "--out", folder), Stream.of(options)).toArray());
      return new Run(run.status, printed.toString(UTF_8).lines().toList(), run.err);
    } finally {
      System.setOut(original);
    }
  }

  static int execute(Writer out, Writer err, Object... arguments) {
    return Examples.commandLine()
        .setOut(new PrintWriter(out, true))
        .setErr(new PrintWriter(err, true))
        .execute(Stream.of(arguments).map(Object::toString).toArray(String[]::new));
  }

  List<String> errors() {
    return err.stream().filter(line -> line.startsWith("error: ")).toList();
  }

  Run succeeded() {
    assertEquals(0, status, String.join("\n", err));
    return this;
  }

  /** Returns the one line that a refused call printed as its error. */
  String refusal() {
    assertEquals(1, status);
    assertEquals(1, err.size(), String.join("\n", err));
    return err.getFirst();
  }

  /** Returns the number after some words in each epoch's line. */
  List<Double> perEpoch(String words) {
    Pattern line = Pattern.compile("epoch \\d+/\\d+(?!: batch).*?" + words + " ([^ ,;]+).*");
    return out.stream()
        .map(line::matcher)
        .filter(Matcher::matches)
        .map(match -> Double.valueOf(match.group(1)))
        .toList();
  }

  /** Asserts that the last epoch's training loss is below this share of the first's. */
  void assertLossFallsTo(double share) {
    List<Double> losses = perEpoch(": loss");
    assertTrue(losses.getLast() < share * losses.getFirst(), losses.toString());
  }
}
