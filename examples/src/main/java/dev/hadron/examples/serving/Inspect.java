package dev.hadron.examples.serving;

import static java.util.Objects.requireNonNull;

import dev.hadron.Shape;
import dev.hadron.graph.Symbol;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Describes a graph. It needs no parameters, and works on a graph that cannot be run. */
@Command(
    name = "inspect",
    sortOptions = false,
    description = "Prints a model's layers, and lists all of its operators that Hadron lacks.")
public final class Inspect implements Callable<Integer> {
  @Parameters(paramLabel = "MODEL", description = ModelFiles.HELP)
  @Nullable Path model;

  @Option(
      names = {"--input", "--shape"},
      paramLabel = "[NAME=]SHAPE",
      description =
          "An input's shape, such as data=1x3x224x224. A model with one input needs no name.")
  List<String> inputs = new ArrayList<>();

  @Option(names = "--dot", description = "Print the graph for Graphviz, in place of the table.")
  boolean dot;

  @Spec @Nullable CommandSpec command;

  Inspect() {}

  @Override
  public Integer call() {
    CommandLine console = requireNonNull(command).commandLine();
    ModelFiles files = ModelFiles.find(requireNonNull(model));
    Symbol symbol = Symbol.load(files.symbol());
    Map<String, Shape> shapes = inputs.isEmpty() ? storedShape(files, symbol) : givenShapes(symbol);
    List<String> unsupported = symbol.unsupportedOperators();
    String verdict =
        Terminal.line(
            "unsupported operators: "
                + (unsupported.isEmpty() ? "none" : String.join(", ", unsupported)));
    if (dot) {
      console.getOut().println(Terminal.lines(symbol.toDot(shapes)));
      console.getErr().println(verdict);
    } else {
      String summary = symbol.summary(shapes);
      if (shapes.isEmpty() && summary.contains("?")) {
        console.getErr().println("To see shapes, give those of the inputs with --input.");
      }
      console.getOut().println(Terminal.lines(summary));
      console.getOut().println(Terminal.line("inputs: " + String.join(", ", symbol.inputs())));
      console.getOut().println(Terminal.line("outputs: " + String.join(", ", symbol.outputs())));
      console.getOut().println(verdict);
    }
    return 0;
  }

  /** Returns a batch of one image, if the preprocessing beside the model gives its shape. */
  private static Map<String, Shape> storedShape(ModelFiles files, Symbol symbol) {
    return files
        .info()
        .filter(_ -> symbol.inputs().size() == 1)
        .flatMap(info -> info.preprocessing().shape())
        .map(tensor -> Shape.of(1, tensor.get(0), tensor.get(1), tensor.get(2)))
        .map(batch -> Map.of(symbol.inputs().getFirst(), batch))
        .orElse(Map.of());
  }

  private Map<String, Shape> givenShapes(Symbol symbol) {
    var shapes = new LinkedHashMap<String, Shape>();
    for (String input : inputs) {
      int equals = input.lastIndexOf('=');
      if (equals < 0 && symbol.inputs().size() != 1) {
        throw new IllegalArgumentException(
            "--input " + input + " must start with NAME=, since the inputs are " + symbol.inputs());
      }
      String name = equals < 0 ? symbol.inputs().getFirst() : input.substring(0, equals);
      if (!symbol.arguments().contains(name)) {
        throw new IllegalArgumentException(
            "the model has no input '" + name + "'. Its inputs are " + symbol.inputs());
      }
      List<Integer> sizes = Sizes.parse("--input", input.substring(equals + 1), "1x3x224x224");
      if (shapes.put(name, Shape.of(sizes.stream().mapToLong(size -> size).toArray())) != null) {
        throw new IllegalArgumentException("--input gives '" + name + "' two shapes");
      }
    }
    return shapes;
  }
}
