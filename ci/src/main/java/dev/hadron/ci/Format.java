package dev.hadron.ci;

import com.google.googlejavaformat.java.Main;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs google-java-format, which takes files but no folders, on every Java source of a tree. */
public final class Format {
  private Format() {}

  /** Takes {@code check} or {@code fix}, and the root of the tree. */
  public static void main(String[] args) throws Exception {
    boolean fix = args[0].equals("fix");
    var arguments =
        new ArrayList<>(fix ? List.of("--replace") : List.of("--dry-run", "--set-exit-if-changed"));
    Path root = Path.of(args[1]).toRealPath();
    try (Stream<Path> files = Files.walk(root)) {
      files
          .filter(file -> isSource(root.relativize(file)))
          .map(Path::toString)
          .forEach(arguments::add);
    }
    var out = new PrintWriter(System.err, true, StandardCharsets.UTF_8);
    int status = new Main(out, out, System.in).format(arguments.toArray(String[]::new));
    if (status != 0) {
      out.println("The files above are not formatted. Run: mvn -pl ci verify -Dformat=fix");
    }
    System.exit(status);
  }

  private static boolean isSource(Path file) {
    String name = file.toString().replace('\\', '/');
    return name.endsWith(".java") && name.contains("/src/") && !name.contains("/target/");
  }
}
