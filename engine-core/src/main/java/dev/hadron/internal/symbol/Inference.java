package dev.hadron.internal.symbol;

import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.UnknownSizeException;
import dev.hadron.internal.ir.PartialShape;
import dev.hadron.internal.ir.Shapes;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.mxnet.Registry;
import dev.hadron.internal.ops.DryRun;
import dev.hadron.internal.ops.symbolic.Operation;
import dev.hadron.internal.ops.symbolic.Port;
import dev.hadron.internal.ops.symbolic.Role;
import dev.hadron.internal.ops.symbolic.Vertex;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the types of a graph's values from those of some variables. A result's type comes from a
 * dry run of its operator, so there are no separate shape rules to keep in step. What cannot be
 * known is left out.
 */
public final class Inference {
  private static final int MAX_RETRIES = 8;

  private final Dag dag;
  private Map<Port, TensorType> types = new HashMap<>();
  private final Set<String> problems = new LinkedHashSet<>();
  private final Set<Vertex> abandoned = new HashSet<>();

  /** What depends on an input, and not on weights alone. */
  private final Set<Vertex> fromData = new HashSet<>();

  /** Variables and fills whose rank is known, but not all of their sizes. */
  private final Map<Vertex, PartialShape> open = new HashMap<>();

  /** Whether an input that is not given has its declared type. */
  private final boolean usesDeclaredInputs;

  public Inference(Dag dag, Map<String, TensorType> given) {
    this(dag, given, true);
  }

  /** Leaves out the inputs that are not given, whose declared shapes are only examples. */
  public static Inference ofOnly(Dag dag, Map<String, TensorType> given) {
    return new Inference(dag, given, false);
  }

  /** Throws if anything contradicts. */
  public static Inference checked(Dag dag, Map<String, TensorType> given) {
    var inference = new Inference(dag, given);
    Mismatches.refuse("The graph does not take " + new TreeMap<>(given), inference.problems());
    return inference;
  }

  private Inference(Dag dag, Map<String, TensorType> given, boolean usesDeclaredInputs) {
    this.dag = dag;
    this.usesDeclaredInputs = usesDeclaredInputs;
    solve(given, variable -> !isWeight(variable));
    // A weight that no layer reads directly looks like data, and may have misled a guess.
    boolean hasOpenFill = open.keySet().stream().anyMatch(vertex -> !vertex.isVariable());
    if (hasOpenFill
        && !problems.isEmpty()
        && dag.variables(Role.DATA).stream()
            .limit(MAX_RETRIES)
            .noneMatch(name -> solve(given, variable -> variable.name().equals(name)))) {
      solve(given, variable -> !isWeight(variable));
    }
  }

  /** Starts afresh, and returns whether all fits. */
  private boolean solve(Map<String, TensorType> given, Predicate<Vertex> isData) {
    Stream.of(problems, abandoned, fromData, types.keySet()).forEach(Collection::clear);
    for (Vertex vertex : dag.vertices()) {
      if (vertex.isVariable()
          ? isData.test(vertex)
          : vertex.inputs().stream().map(Port::vertex).anyMatch(fromData::contains)) {
        fromData.add(vertex);
      }
      if (vertex.isVariable()) {
        declare(vertex, given.get(vertex.name()));
      } else if (vertex.operation() instanceof Named named) {
        named.openShape().ifPresent(shape -> open.put(vertex, shape));
      }
    }
    // A size that one operator settles may unblock those before it.
    for (int known = -1; known < types.size(); ) {
      known = types.size();
      dag.vertices().stream().filter(this::isPending).forEach(this::visit);
    }
    return problems.isEmpty();
  }

  public Optional<TensorType> type(Port port) {
    return Optional.ofNullable(types.get(port));
  }

  /** All that does not fit, one sentence for each. */
  public List<String> problems() {
    return List.copyOf(problems);
  }

  /** Returns the types of the inputs that a vertex is called with, if they are known. */
  public Optional<List<TensorType>> arguments(Vertex vertex) {
    return Evaluation.arguments(vertex, types);
  }

  /** Returns a vertex's operation, with any sizes that were open filled in. */
  public Operation settled(Vertex vertex) {
    TensorType type = open.containsKey(vertex) ? types.get(vertex.output(0)) : null;
    return type != null && vertex.operation() instanceof Named fill
        ? fill.withShape(type.shape())
        : vertex.operation();
  }

  private void declare(Vertex variable, @Nullable TensorType given) {
    Optional<String> problem =
        given == null ? Optional.empty() : Mismatches.ofVariable(dag, variable, given);
    problem.ifPresent(problems::add);
    TensorType type =
        given != null && problem.isEmpty()
            ? given
            : Declared.type(variable)
                .filter(
                    _ ->
                        isWeight(variable)
                            || (usesDeclaredInputs && dag.role(variable.name()) == Role.DATA))
                .orElse(null);
    if (type != null) {
      types.put(variable.output(0), type);
    } else {
      Declared.shape(variable)
          .filter(shape -> shape.complete().isEmpty())
          .ifPresent(shape -> open.put(variable, shape));
    }
  }

  private boolean isPending(Vertex vertex) {
    return !vertex.isVariable()
        && !open.containsKey(vertex)
        && !abandoned.contains(vertex)
        && !types.containsKey(vertex.output(0));
  }

  private void visit(Vertex vertex) {
    if (vertex.operation() instanceof Named && !Registry.has(vertex.operation().name())) {
      abandoned.add(vertex);
      return;
    }
    try {
      if (!compute(vertex)) {
        guess(vertex);
      }
      if (isPending(vertex)) {
        correctVariables(vertex);
      }
    } catch (UnknownSizeException e) {
      abandoned.add(vertex);
    } catch (IllegalArgumentException | ArithmeticException e) {
      if (correctVariables(vertex)) {
        visit(vertex);
      } else {
        abandoned.add(vertex);
        problems.add(Mismatches.ofCall(vertex, e));
      }
    }
  }

  /**
   * Types the variables that a vertex has expectations of, then its outputs; and returns whether it
   * got that far.
   */
  private boolean compute(Vertex vertex) {
    if (!vertex.inputs().stream().allMatch(types::containsKey)) {
      expectations(vertex)
          .forEach(
              (port, type) -> {
                if (port.vertex().isVariable()
                    && (dag.role(port.name()) == Role.LABEL
                        || Declared.shape(port.vertex()).stream()
                            .allMatch(shape -> shape.accepts(type.shape())))) {
                  types.putIfAbsent(
                      port, type.with(Declared.dtype(port.vertex()).orElse(type.dtype())));
                }
              });
    }
    Optional<List<TensorType>> arguments = arguments(vertex);
    arguments.ifPresent(inputs -> assign(vertex, DryRun.types(inputs, vertex.operation()::apply)));
    return arguments.isPresent();
  }

  private void assign(Vertex vertex, List<TensorType> outputs) {
    Evaluation.store(vertex, outputs, types);
  }

  private Map<Port, TensorType> expectations(Vertex vertex) {
    List<@Nullable TensorType> inputs = inputTypes(vertex);
    var expected = new LinkedHashMap<Port, TensorType>();
    if (vertex.operation() instanceof FlowOperation flow) {
      flow.expectedTypes(inputs)
          .forEach((input, type) -> expected.put(vertex.inputs().get(input), type));
    } else if (vertex.operation() instanceof Named named) {
      for (int input : Shapes.range(0, inputs.size())) {
        named
            .expectedShape(input, inputs)
            .flatMap(PartialShape::complete)
            .ifPresent(
                shape ->
                    expected.put(
                        vertex.inputs().get(input),
                        new TensorType(named.expectedDtype(input, inputs), shape)));
      }
    }
    return expected;
  }

  private List<@Nullable TensorType> inputTypes(Vertex vertex) {
    List<@Nullable TensorType> inputs = new ArrayList<>();
    vertex.inputs().forEach(input -> inputs.add(types.get(input)));
    return inputs;
  }

  /**
   * Reports the parameters that a layer cannot take, and goes on as if they were right, to find the
   * next ones.
   */
  private boolean correctVariables(Vertex vertex) {
    if (!(vertex.operation() instanceof Named named)) {
      return false;
    }
    List<@Nullable TensorType> inputs = inputTypes(vertex);
    boolean isCorrected = false;
    for (int i = 1; i < inputs.size(); i++) {
      Port port = vertex.inputs().get(i);
      TensorType actual = inputs.get(i);
      PartialShape expected =
          actual != null && port.vertex().isVariable()
              ? named.expectedShape(i, inputs).orElse(null)
              : null;
      if (actual != null && expected != null && !Mismatches.fits(expected, actual.shape())) {
        boolean isNew =
            problems.add(Mismatches.ofInput(vertex, port, actual, expected, inputs.getFirst()));
        Optional<Shape> right = expected.complete().filter(_ -> isNew);
        right.ifPresent(shape -> types.put(port, actual.with(shape)));
        isCorrected |= right.isPresent();
      }
    }
    return isCorrected;
  }

  /**
   * An open size, such as the batch of an initial state, is one that the data has where the two
   * meet. So in place of backward shape rules, each of those is tried until the operator accepts
   * one.
   */
  private void guess(Vertex vertex) {
    List<Shape> siblings =
        vertex.inputs().stream()
            .filter(input -> fromData.contains(input.vertex()))
            .flatMap(input -> type(input).stream())
            .map(TensorType::shape)
            .distinct()
            .toList();
    if (open.isEmpty() || siblings.isEmpty()) {
      return;
    }
    List<Function<PartialShape, Shape>> candidates =
        Stream.concat(
                siblings.stream()
                    .<Function<PartialShape, Shape>>map(
                        sibling -> shape -> shape.filledFrom(sibling)),
                siblings.stream()
                    .flatMap(sibling -> Shapes.sizes(sibling).stream())
                    .distinct()
                    .<Function<PartialShape, Shape>>map(size -> shape -> shape.filledWith(size)))
            .toList();
    expectations(vertex)
        .forEach(
            (port, type) ->
                search(
                    List.of(port),
                    candidates,
                    () ->
                        type(port)
                            .filter(found -> found.shape().equals(type.shape()))
                            .isPresent()));
    if (!compute(vertex)) {
      search(vertex.inputs(), candidates, () -> compute(vertex));
    }
  }

  private boolean isWeight(Vertex vertex) {
    return vertex.isVariable() && dag.role(vertex.name()).isWeight();
  }

  private void search(
      List<Port> unknown,
      List<Function<PartialShape, Shape>> candidates,
      BooleanSupplier isAccepted) {
    List<Vertex> upstream = Dag.inOrder(unknown, vertex -> !types.containsKey(vertex.output(0)));
    // A variable's sizes are guessed only if no fill is open, since its own operator may yet tell
    // them.
    List<Vertex> all =
        upstream.stream()
            .filter(
                vertex -> open.containsKey(vertex) && (!vertex.isVariable() || isWeight(vertex)))
            .toList();
    List<Vertex> sources =
        all.stream().allMatch(Vertex::isVariable)
            ? all
            : all.stream().filter(vertex -> !vertex.isVariable()).toList();
    if (sources.isEmpty() || upstream.stream().anyMatch(abandoned::contains)) {
      return;
    }
    Map<Port, TensorType> before = types;
    for (Function<PartialShape, Shape> candidate : candidates) {
      types = new HashMap<>(before);
      try {
        sources.forEach(source -> fill(source, candidate.apply(requireNonNull(open.get(source)))));
        upstream.stream().filter(this::isPending).forEach(this::compute);
        if (isAccepted.getAsBoolean()) {
          return;
        }
      } catch (IllegalArgumentException | ArithmeticException _) {
        // That was not the size.
      }
    }
    types = before;
  }

  private void fill(Vertex source, Shape shape) {
    assign(
        source,
        source.isVariable()
            ? List.of(new TensorType(Declared.dtype(source).orElse(DType.FLOAT32), shape))
            : DryRun.types(List.of(), ((Named) source.operation()).withShape(shape)::apply));
  }
}
