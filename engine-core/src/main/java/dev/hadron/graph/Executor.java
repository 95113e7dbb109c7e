package dev.hadron.graph;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.internal.base.Attribution;
import dev.hadron.internal.base.Spelling;
import dev.hadron.internal.dispatch.Dispatcher;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.engine.Listeners;
import dev.hadron.internal.hybrid.Hybrid;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.memory.Owner;
import dev.hadron.internal.memory.Purpose;
import dev.hadron.internal.ops.Backward;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Placement;
import dev.hadron.internal.ops.Temporaries;
import dev.hadron.internal.ops.symbolic.Role;
import dev.hadron.internal.symbol.Dag;
import dev.hadron.internal.symbol.Evaluation;
import dev.hadron.internal.symbol.FlowOperation;
import dev.hadron.internal.symbol.Inference;
import dev.hadron.internal.symbol.Mismatches;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Symbol} with an array bound to each variable, compiled for their shapes. Not
 * thread-safe. Its arrays belong to it and to no scope; the outputs belong to the caller.
 */
public final class Executor implements AutoCloseable {
  private final Dag dag;
  private final Map<String, NDArray> arrays;
  private final Map<String, GradientMode> graded;
  private final Hybrid<List<NDArray>, List<NDArray>> function;

  /** The outputs of the last pass, if that was in training mode. They hold its tape. */
  private List<NDArray> recorded = List.of();

  private boolean closed;

  private Executor(Dag dag, Map<String, NDArray> arrays, Map<String, GradientMode> graded) {
    this.dag = dag;
    this.arrays = arrays;
    this.graded = graded;
    List<String> names = List.copyOf(arrays.keySet());
    function =
        new Hybrid<>("Executor", values -> Evaluation.of(dag, Evaluation.zip(names, values)));
  }

  static Executor bind(Dag dag, Map<String, NDArray> arrays, Map<String, GradientMode> gradients) {
    Stream<String> ofGradients =
        gradients.keySet().stream()
            .sorted()
            .filter(name -> !canHaveGradient(dag, name, arrays.get(name)))
            .map(
                name ->
                    "'"
                        + name
                        + "' cannot have a gradient: only a bound floating-point argument can");
    Mismatches.refuse(
        "The graph cannot be bound",
        Stream.concat(Mismatches.of(dag, Evaluation.typesOf(arrays)).stream(), ofGradients)
            .toList());
    return new Executor(
        dag,
        own(
            arrays.keySet(),
            name -> {
              NDArray view =
                  Handles.claim(
                      requireNonNull(arrays.get(name)).detach(), purposeOf(dag, name, gradients));
              Optional.ofNullable(gradients.get(name)).ifPresent(view::attachGrad);
              return view;
            }),
        Map.copyOf(gradients));
  }

  private static Purpose purposeOf(Dag dag, String name, Map<String, GradientMode> graded) {
    boolean isInput =
        (dag.role(name) == Role.DATA || dag.role(name) == Role.LABEL) && !graded.containsKey(name);
    return Purpose.owned(
        isInput ? Purpose.Kind.ACTIVATION : Purpose.Kind.PARAMETER,
        Attribution.current().site().member(name));
  }

  private static boolean canHaveGradient(Dag dag, String name, @Nullable NDArray array) {
    return array != null
        && array.dtype().isFloating()
        && dag.variables().containsKey(name)
        && dag.role(name) != Role.AUXILIARY;
  }

  /** Returns handles in no scope, once all of them have been made. */
  private static Map<String, NDArray> own(
      Collection<String> names, Function<String, NDArray> maker) {
    Owner scope = Owner.open();
    try {
      List<NDArray> made = Modes.current().aside(() -> names.stream().map(maker).toList());
      return Evaluation.zip(List.copyOf(names), kept(made));
    } finally {
      scope.close();
    }
  }

  private static List<NDArray> kept(List<NDArray> arrays) {
    return Owner.outsideScopes(() -> arrays.stream().map(Handles::share).toList());
  }

  /**
   * Runs the graph on what its arrays hold now. In training mode it also prepares for {@link
   * #backward}.
   */
  public List<NDArray> forward(boolean training) {
    return forward(Map.of(), training);
  }

  /** Copies new values, from any device, into some of the bound arrays, and then runs the graph. */
  public List<NDArray> forward(Map<String, NDArray> values, boolean training) {
    requireOpen();
    Mismatches.refuse(
        "forward: the values do not fit the bound arrays",
        Stream.concat(
                Mismatches.ofNames("bound argument", List.of(), arrays.keySet(), values.keySet())
                    .stream(),
                arrays.keySet().stream()
                    .filter(
                        name ->
                            values.containsKey(name)
                                && !requireNonNull(values.get(name))
                                    .shape()
                                    .equals(array(name).shape()))
                    .map(
                        name ->
                            "'"
                                + name
                                + "' has shape "
                                + requireNonNull(values.get(name)).shape()
                                + ", but was bound with "
                                + array(name).shape()
                                + "; reshape gives an executor for other shapes"))
            .toList());
    forget();
    Modes.current()
        .aside(
            () -> {
              // Through copies, since one value may be the array that another replaces.
              Temporaries.aroundAll(
                  () -> {
                    Evaluation.zip(
                            List.copyOf(values.keySet()),
                            values.values().stream()
                                .map(value -> values.size() > 1 ? value.copy() : value)
                                .toList())
                        .forEach(
                            (name, value) ->
                                array(name).assign(Placement.on(array(name).context(), value)));
                    return List.of();
                  });
              return values;
            });
    boolean isRecorded = training && !graded.isEmpty();
    Runnable restore = Modes.current().enter(isRecorded, training);
    try (var _ = Listeners.apiCall("forward")) {
      List<NDArray> outputs = function.apply(List.copyOf(arrays.values()));
      if (!isRecorded) {
        return outputs;
      }
      recorded = kept(outputs);
      List<NDArray> detached = outputs.stream().map(NDArray::detach).toList();
      outputs.forEach(NDArray::close);
      return detached;
    } finally {
      restore.run();
    }
  }

  /** Stores the gradients of the outputs' sum. A loss head passes back its loss's gradient. */
  public void backward() {
    backward(List.of());
  }

  /**
   * Stores the gradients of the sum of {@code outputs[i] * headGrads[i]}, for the last pass, which
   * was in training mode.
   */
  public void backward(List<NDArray> headGrads) {
    requireOpen();
    if (recorded.isEmpty()) {
      throw new IllegalStateException(
          "backward: "
              + (graded.isEmpty()
                  ? "no gradient was asked for in bind"
                  : "the last pass must be forward(true)"));
    }
    List<String> labels =
        dag.variables(Role.LABEL).stream().filter(name -> !arrays.containsKey(name)).toList();
    if (!labels.isEmpty()) {
      throw new IllegalStateException(
          "backward: a loss needs its labels, but " + labels + " were not bound");
    }
    if (dag.calls().anyMatch(vertex -> vertex.operation() instanceof FlowOperation)) {
      zeroReplacedGradients();
    }
    if (recorded.stream()
        .anyMatch(output -> Dispatcher.stored("backward", Handles.value(output)).link() != null)) {
      Backward.toAll(recorded, List.copyOf(headGrads), false);
    }
  }

  /** A pass does not reach what only a branch that was not taken reads. */
  private void zeroReplacedGradients() {
    graded.forEach(
        (name, mode) -> {
          if (mode == GradientMode.WRITE) {
            grad(name).fill(0);
          }
        });
  }

  /**
   * Returns the array of an argument or an auxiliary state. Write to it in place to change it, and
   * do not close it.
   */
  public NDArray array(String name) {
    requireOpen();
    NDArray array = arrays.get(name);
    if (array == null) {
      throw new IllegalArgumentException(
          "No array is bound to '" + name + "'." + Spelling.suggest(name, arrays.keySet()));
    }
    return array;
  }

  /** Returns an argument's gradient, which backward passes write into. */
  public NDArray grad(String name) {
    NDArray array = array(name);
    require(graded.containsKey(name), "no gradient was asked for '%s' in bind", name);
    return array.grad();
  }

  /**
   * Returns an executor for other shapes of some inputs. Those, and the labels, get new arrays of
   * zeros where their shapes change. All others are shared, with their gradients. Close each
   * executor; either may outlive the other.
   */
  public Executor reshape(Map<String, Shape> shapes) {
    Map<String, TensorType> types = Evaluation.typesOf(arrays);
    types.keySet().removeIf(name -> dag.role(name) == Role.LABEL);
    shapes.forEach((name, shape) -> types.put(name, new TensorType(array(name).dtype(), shape)));
    Inference inference = Inference.checked(dag, types);
    return new Executor(
        dag,
        own(
            arrays.keySet(),
            name -> {
              NDArray old = array(name);
              Shape shape =
                  inference
                      .type(dag.find(name))
                      .orElseThrow(
                          () ->
                              new IllegalArgumentException(
                                  "reshape: '" + name + "' needs a shape too"))
                      .shape();
              if (shape.equals(old.shape())) {
                return old;
              }
              NDArray fresh =
                  Handles.claim(
                      NDArray.full(shape, 0, old.dtype(), old.context()),
                      purposeOf(dag, name, graded));
              Optional.ofNullable(graded.get(name)).ifPresent(fresh::attachGrad);
              return fresh;
            }),
        graded);
  }

  /** Releases its handles. The arrays that were bound stay usable. */
  @Override
  public void close() {
    closed = true;
    forget();
    function.close();
    arrays.values().forEach(NDArray::close);
  }

  private void forget() {
    recorded.forEach(NDArray::close);
    recorded = List.of();
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the executor has been closed");
    }
  }
}
