package dev.hadron.internal.symbol.model;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.internal.ops.symbolic.Role;
import dev.hadron.internal.ops.symbolic.Vertex;
import dev.hadron.internal.symbol.Dag;
import dev.hadron.internal.symbol.Declared;
import dev.hadron.internal.symbol.Evaluation;
import dev.hadron.internal.symbol.Inference;
import dev.hadron.internal.symbol.Mismatches;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A graph, and arrays for its parameters and states. It only borrows those.
 *
 * @param inputs in the order of a call's arguments; the graph need not read all of them
 */
public record Model(Dag dag, List<String> inputs, Map<String, NDArray> parameters) {
  private static final Pattern PREFIX = Pattern.compile("^(arg|aux):");
  private static final Pattern NUMBERED_INPUT = Pattern.compile("data\\d{1,9}");

  /**
   * Pairs a graph with the contents of a parameter file. The variables that are left are its
   * inputs.
   *
   * @param heading starts the error, which lists every missing, extra and misshapen array
   */
  public static Model match(Dag dag, Map<String, NDArray> file, String heading) {
    var problems = new ArrayList<String>();
    Map<String, NDArray> arrays = withoutPrefixes(file, problems);
    problems.addAll(
        Mismatches.ofNames("parameter", List.of(), dag.variables().keySet(), arrays.keySet()));
    return of(dag, arrays, inputsOf(dag, arrays.keySet()), heading, problems);
  }

  /**
   * The same, but arrays that the graph does not read are passed over, and the inputs may be named.
   */
  public static Model select(
      Dag dag, Map<String, NDArray> available, @Nullable List<String> inputs, String heading) {
    var problems = new ArrayList<String>();
    Map<String, NDArray> arrays = withoutPrefixes(available, problems);
    if (inputs != null) {
      problems.addAll(Mismatches.ofNames("variable", List.of(), dag.variables().keySet(), inputs));
      require(
          Set.copyOf(inputs).size() == inputs.size(),
          "%s: the inputs %s repeat a name",
          heading,
          inputs);
    }
    return of(
        dag, arrays, inputs != null ? inputs : inputsOf(dag, arrays.keySet()), heading, problems);
  }

  private static Model of(
      Dag dag,
      Map<String, NDArray> arrays,
      List<String> inputs,
      String heading,
      List<String> problems) {
    List<String> needed =
        dag.variables(Role.DATA, Role.PARAMETER, Role.AUXILIARY).stream()
            .filter(name -> !inputs.contains(name))
            .toList();
    var parameters = new LinkedHashMap<String, NDArray>();
    needed.stream()
        .filter(arrays::containsKey)
        .forEach(name -> parameters.put(name, requireNonNull(arrays.get(name))));
    Mismatches.refuse(
        heading,
        Stream.of(
                Mismatches.ofOperators(dag),
                Mismatches.ofNames("parameter", needed, needed, parameters.keySet()),
                problems,
                Inference.ofOnly(dag, Evaluation.typesOf(parameters)).problems())
            .flatMap(List::stream)
            .toList());
    return new Model(dag, List.copyOf(inputs), parameters);
  }

  private static Map<String, NDArray> withoutPrefixes(
      Map<String, NDArray> file, List<String> problems) {
    var arrays = new LinkedHashMap<String, NDArray>();
    file.forEach(
        (key, array) -> {
          String name = PREFIX.matcher(key).replaceFirst("");
          if (arrays.put(name, array) != null) {
            problems.add("the parameter '" + name + "' is there twice");
          }
        });
    return arrays;
  }

  /**
   * Gluon names a call's arguments data0, data1 and so on, in whatever order the graph reads them.
   */
  public static List<String> inputsOf(Dag dag, Set<String> parameters) {
    List<String> marked =
        dag.variables().values().stream()
            .filter(
                variable ->
                    Declared.position(variable).isPresent()
                        && !parameters.contains(variable.name()))
            .sorted(Comparator.comparing(variable -> Declared.position(variable).orElseThrow()))
            .map(Vertex::name)
            .toList();
    // Some converters stored their example input with the parameters.
    List<String> found =
        dag.variables(Role.DATA).stream()
            .filter(name -> !parameters.contains(name) || name.equals("data"))
            .toList();
    if (!marked.isEmpty()) {
      return Stream.concat(marked.stream(), found.stream()).distinct().toList();
    }
    Optional<List<String>> called =
        CallShape.ofInput(dag).map(CallShape::inputNames).filter(names -> names.containsAll(found));
    return called.orElseGet(
        () ->
            found.stream().allMatch(NUMBERED_INPUT.asMatchPredicate())
                ? found.stream()
                    .sorted(
                        Comparator.comparingInt(
                            name -> Integer.parseInt(name.substring("data".length()))))
                    .toList()
                : found);
  }

  /** Runs the graph on an array for each input. */
  public List<NDArray> apply(List<NDArray> arrays) {
    Map<String, NDArray> variables = Evaluation.zip(inputs, arrays);
    variables.keySet().retainAll(dag.variables().keySet());
    variables.putAll(parameters);
    return Evaluation.of(dag, variables);
  }
}
