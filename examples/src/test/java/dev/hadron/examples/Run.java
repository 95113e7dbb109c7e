package dev.hadron.examples;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.util.List;
import java.util.stream.Stream;

/** A finished call of {@code examples/run}. */
record Run(int status, List<String> out, List<String> err) {
  static Run of(Object... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int status = execute(out, err, arguments);
    return new Run(status, out.toString().lines().toList(), err.toString().lines().toList());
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
}
