package dev.hadron.gluon;

import static java.util.Objects.requireNonNull;

import dev.hadron.DType;
import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.StorageType;
import dev.hadron.gluon.internal.checkpoint.SavedArrays;
import dev.hadron.gluon.optim.Optimizer;
import dev.hadron.internal.engine.Access;
import dev.hadron.internal.engine.Scheduler;
import dev.hadron.internal.ir.TensorType;
import dev.hadron.internal.ir.expr.Expr;
import dev.hadron.internal.memory.Purpose;
import dev.hadron.internal.ops.DryRun;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Placement;
import dev.hadron.internal.ops.Temporaries;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.index.RowsAt;
import dev.hadron.internal.ops.pointwise.Formula;
import dev.hadron.internal.ops.pointwise.Writes;
import dev.hadron.internal.ops.sparse.SparseArrays;
import dev.hadron.internal.ops.sparse.SparseWrites;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one trainer keeps for one parameter. */
final class TrainedParameter {
  /** A gradient's storage starts at this version, having been filled with zeros once. */
  private static final long NEVER_STORED = 1;

  final String name;
  final Parameter parameter;
  Optimizer optimizer;
  long updates;

  /** Empty until the first update. These three are in float32 or float64. */
  private List<NDArray> state = List.of();

  private boolean hasState;

  /** The weight in float32, if it is in half precision. */
  private @Nullable NDArray master;

  /** The sum of the gradients that wait for an update. */
  private @Nullable NDArray accumulated;

  private boolean hasAccumulated;
  private @Nullable Revision usedGradient;
  private @Nullable Revision writtenWeight;

  TrainedParameter(String name, Parameter parameter, Optimizer optimizer) {
    this.name = name;
    this.parameter = parameter;
    this.optimizer = optimizer;
  }

  boolean isActive() {
    return parameter.hasData() && parameter.isTrainable();
  }

  NDArray weight() {
    return parameter.data();
  }

  Stream<NDArray> weightAndCopies() {
    return Stream.concat(Stream.of(weight()), parameter.replicas.weights().stream());
  }

  boolean hasFreshGradient() {
    Revision gradient = parameter.gradientRevision();
    return gradient.version()
        > (usedGradient != null && gradient.storage().equals(usedGradient.storage())
            ? usedGradient.version()
            : NEVER_STORED);
  }

  /** A gradient left by an earlier pass must not be taken for one of the pass to come. */
  void forgetGradientUnlessAccumulated() {
    if (parameter.gradientMode() == GradientMode.WRITE) {
      markGradientUsed();
      parameter.replicas.discardGradients();
    }
  }

  void markGradientUsed() {
    usedGradient = parameter.gradientRevision();
  }

  void markWeightWritten() {
    writtenWeight = master == null ? null : Revision.of(weight());
  }

  boolean hasSparseGradient() {
    return parameter.gradientStorage() != StorageType.DENSE;
  }

  void awaitGradient() {
    await(parameter.grad());
  }

  private static void await(NDArray gradient) {
    if (SparseArrays.is(gradient)) {
      SparseArrays.forEachPart("grad", gradient, TrainedParameter::await);
    } else {
      Scheduler.get().access("waitForGradient", gradient.variable(), Access.READ, () -> {});
    }
  }

  void zeroGradient() {
    parameter.grad().fill(0);
    parameter.replicas.discardGradients();
    markGradientUsed();
  }

  /** Makes the state, and follows the parameter if that has been cast, moved or overwritten. */
  void prepare() {
    // What the state is copied from is closed at once, or a first step would hold all of it twice.
    try (var _ = Scope.open()) {
      NDArray weight = weight();
      boolean isHalf = Casts.isHalf(weight);
      NDArray earlier = master;
      if (earlier == null ? isHalf : !isHalf || !Revision.of(weight).equals(writtenWeight)) {
        master =
            !isHalf
                ? null
                : ownComputed(
                    earlier == null ? weight : refined(weight, earlier.to(weight.context())));
        Optional.ofNullable(earlier).ifPresent(NDArray::close);
      }
      if (!hasState) {
        state =
            Temporaries.allOrNone(
                optimizer.initialState(Casts.widen(weight.detach())), this::ownComputed);
        hasState = true;
      } else if (!state.isEmpty() && !suits(state.getFirst())) {
        replaceState(state);
      }
    }
  }

  /** Keeps the master's further digits wherever the weight is still its rounding. */
  private static NDArray refined(NDArray weight, NDArray master) {
    return NDArrays.where(master.asType(weight.dtype()).eq(weight), master, weight);
  }

  private boolean suits(NDArray array) {
    return array.dtype() == Expr.arithmeticType(weight().dtype())
        && array.context().equals(weight().context());
  }

  private NDArray own(NDArray values) {
    NDArray near = Placement.on(weight().context(), values);
    NDArray copy = Casts.ifNeeded(near, Expr.arithmeticType(weight().dtype())).snapshot();
    Handles.describe(copy, parameter.purpose(Purpose.Kind.OPTIMIZER_STATE));
    return SparseArrays.is(copy) ? copy : Writes.markAsState(copy);
  }

  /** State that began as a failure would have every later update skipped. */
  private NDArray ownComputed(NDArray values) {
    NDArray copy = own(values);
    try {
      await(copy);
      return copy;
    } catch (RuntimeException e) {
      copy.close();
      throw e;
    }
  }

  private void replaceState(List<NDArray> values) {
    List<NDArray> earlier = state;
    state = Temporaries.allOrNone(values, this::own);
    earlier.forEach(NDArray::close);
  }

  /** Whether a gradient waits in its sum. */
  boolean hasAccumulated() {
    return hasAccumulated;
  }

  /** A gradient that is itself a running sum must not be added twice. */
  void noteAccumulated() {
    hasAccumulated = true;
    if (parameter.gradientMode() == GradientMode.ADD) {
      zeroGradient();
    }
  }

  void clearAccumulated() {
    if (hasAccumulated) {
      requireNonNull(accumulated).fill(0);
      hasAccumulated = false;
    }
  }

  NDArray accumulated() {
    StorageType storage = parameter.gradientStorage();
    if (accumulated == null || !suits(accumulated) || accumulated.storageType() != storage) {
      NDArray earlier = accumulated;
      accumulated =
          ownComputed(
              earlier == null
                  ? parameter.grad().zerosLike()
                  : earlier.storageType() == storage ? earlier : earlier.toStorage(storage));
      Optional.ofNullable(earlier).ifPresent(NDArray::close);
    }
    return accumulated;
  }

  /**
   * Traces one update. Its arithmetic and its writes fuse into one pass over memory.
   *
   * @param rows the keys of the rows that the gradient is for, or null if it is for all
   */
  void update(
      NDArray gradient,
      @Nullable NDArray rows,
      NDArray gradientScale,
      List<NDArray> coefficients,
      double decayScale) {
    // Copies, which cost nothing in a plan, so that a rule may return an old value as it is.
    UnaryOperator<NDArray> read = rows == null ? NDArray::copy : array -> RowsAt.of(array, rows);
    BiConsumer<NDArray, NDArray> write =
        rows == null ? NDArray::assign : (array, value) -> SparseWrites.putRows(array, rows, value);
    Optimizer.Result next =
        optimizer.update(
            new Step(
                read.apply(master != null ? master : weight()),
                gradient,
                gradientScale,
                state.stream().map(read).toList(),
                coefficients,
                decayScale));
    if (next.state().size() != state.size()) {
      throw new IllegalStateException(
          optimizer.getClass().getName()
              + " declares "
              + state.size()
              + " arrays of state, but returned "
              + next.state().size());
    }
    write.accept(weight(), next.weight());
    if (master != null) {
      write.accept(master, next.weight());
    }
    for (int i = 0; i < state.size(); i++) {
      write.accept(state.get(i), Formula.FLUSH_SUBNORMAL.of(next.state().get(i)));
    }
  }

  /** Returns its arrays for a checkpoint. The state's names say whose it is. */
  Map<String, NDArray> save() {
    var arrays = new LinkedHashMap<String, NDArray>();
    if (parameter.hasData() && (hasState || hasAccumulated)) {
      prepare();
      markWeightWritten();
      arrays.put("shape", NDArray.of(weight().shape().toArray()));
      arrays.put("updates", NDArray.of(new long[] {updates}));
      IntStream.range(0, state.size()).forEach(i -> arrays.put(stateName(i), state.get(i)));
      Optional.ofNullable(master).ifPresent(array -> arrays.put("master", array));
      if (hasAccumulated) {
        arrays.put("accumulated", accumulated());
      }
    }
    return arrays;
  }

  private String stateName(int position) {
    return optimizer.getClass().getSimpleName() + "." + position;
  }

  /**
   * Checks what {@link #save} gave, and returns what takes it over once the parameter has its
   * values.
   */
  Runnable prepareToRestore(SavedArrays saved) {
    if (saved.isEmpty()) {
      return () -> {
        close();
        updates = 0;
      };
    }
    long[] sizes = saved.take("shape").map(NDArray::toLongArray).orElse(new long[0]);
    Shape shape;
    try {
      shape = Shape.of(sizes);
    } catch (IllegalArgumentException e) {
      saved.check(false, "has an impossible shape: " + e.getMessage());
      return () -> {};
    }
    saved.check(parameter.fits(shape), "is for shape " + shape + ", not for " + parameter);
    List<TensorType> expected =
        DryRun.types(
            List.of(new TensorType(DType.FLOAT32, shape)),
            weight -> optimizer.initialState(weight.getFirst()));
    List<NDArray> savedState =
        IntStream.range(0, expected.size())
            .boxed()
            .flatMap(i -> saved.take(stateName(i), expected.get(i).shape()).stream())
            .toList();
    Optional<long[]> count = saved.take("updates", Shape.of(1)).map(NDArray::toLongArray);
    count.ifPresent(saved::checkCounts);
    Optional<NDArray> savedMaster = saved.takeIfThere("master", shape);
    Optional<NDArray> savedSum = saved.takeIfThere("accumulated", shape);
    return () -> {
      close();
      if (!parameter.hasData()) {
        throw new IllegalStateException(
            parameter + " has no values. Add its block to the checkpoint too.");
      }
      updates = count.orElseThrow()[0];
      replaceState(savedState);
      hasState = true;
      master = savedMaster.map(this::own).orElse(null);
      accumulated = savedSum.map(this::own).orElse(null);
      hasAccumulated = savedSum.isPresent();
      markWeightWritten();
    };
  }

  void close() {
    state.forEach(NDArray::close);
    state = List.of();
    hasState = false;
    Optional.ofNullable(master).ifPresent(NDArray::close);
    master = null;
    Optional.ofNullable(accumulated).ifPresent(NDArray::close);
    accumulated = null;
    hasAccumulated = false;
  }

  private record Step(
      NDArray weight,
      NDArray gradient,
      NDArray gradientScale,
      List<NDArray> state,
      List<NDArray> coefficients,
      double decayScale)
      implements Optimizer.Step {}
}
