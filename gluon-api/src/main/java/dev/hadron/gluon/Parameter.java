package dev.hadron.gluon;

import static java.util.Objects.requireNonNull;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.StorageType;
import dev.hadron.gluon.internal.Require;
import dev.hadron.internal.base.Site;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.dispatch.RandomKeys;
import dev.hadron.internal.memory.Purpose;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Placement;
import dev.hadron.internal.ops.array.Casts;
import dev.hadron.internal.ops.pointwise.Promotion;
import dev.hadron.internal.ops.pointwise.Writes;
import dev.hadron.internal.ops.sparse.SparseArrays;
import dev.hadron.internal.runtime.HostAccess;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An array that a block owns, which is float32 unless it came with a graph or has been cast. Sizes
 * that depend on the input can be left {@link #DEFERRED}; the values are then made at the first
 * call. They are in no scope, and close with the block.
 *
 * <p>A write from a failed computation is skipped, so a bad batch never spoils a parameter.
 */
public final class Parameter {
  /** Stands for a size that the first input will decide. */
  public static final long DEFERRED = -1;

  /**
   * How to make the values once the shape is known. The seed is drawn early, so timing cannot
   * change them.
   */
  private record Pending(Initializer initializer, long seed) {}

  /** A gradient that has followed a move: what it was before, and what its copy is. */
  private record MovedGradient(Revision original, Revision copy) {}

  final Replicas replicas = new Replicas(this);

  private final long[] sizes;
  private final boolean isState;
  private final @Nullable Initializer ownInitializer;
  private Supplier<String> path = () -> "";
  private Site site = Site.NONE;
  private GradientMode gradientMode = GradientMode.WRITE;
  private StorageType gradientStorage = StorageType.DENSE;
  private @Nullable Pending pending;
  private @Nullable NDArray data;
  private DType dtype;

  /** Null until it is moved or has values. */
  private @Nullable Context device;

  private @Nullable MovedGradient movedGradient;
  private double rateScale = 1;
  private double decayScale = 1;
  private boolean isFrozen;
  private boolean keepsPrecision;
  private boolean closed;

  private Parameter(
      long[] sizes, DType dtype, boolean trainable, @Nullable Initializer ownInitializer) {
    this.dtype = dtype;
    this.sizes = sizes.clone();
    this.isState = !trainable;
    this.ownInitializer = ownInitializer;
    Shape.of(
        Arrays.stream(sizes)
            .filter(size -> size != DEFERRED)
            .toArray()); // refuses other negative sizes
  }

  /** Returns a trainable parameter, which gets its values from the block's initializer. */
  public static Parameter of(long... shape) {
    return new Parameter(shape, DType.FLOAT32, true, null);
  }

  /** Returns a trainable parameter with an initializer of its own, such as zeros for a bias. */
  public static Parameter of(Initializer initializer, long... shape) {
    return new Parameter(shape, DType.FLOAT32, true, requireNonNull(initializer, "initializer"));
  }

  /** Returns a parameter that is saved but has no gradient, such as a running mean. */
  public static Parameter state(Initializer initializer, long... shape) {
    return new Parameter(shape, DType.FLOAT32, false, requireNonNull(initializer, "initializer"));
  }

  /**
   * Returns a parameter with a copy of these values, in their own dtype. Only floating-point ones
   * can be trained.
   */
  static Parameter holding(NDArray values, boolean trainable) {
    var parameter =
        new Parameter(
            values.shape().toArray(),
            values.dtype(),
            trainable && values.dtype().isFloating(),
            null);
    parameter.setData(values);
    return parameter;
  }

  /**
   * Sets whether this stays in float32 when its block is cast to half precision, as a
   * normalization's statistics must.
   */
  public synchronized void setFullPrecision(boolean full) {
    keepsPrecision = full;
  }

  /** Returns the values. They belong to this parameter: do not close them. */
  public synchronized NDArray data() {
    if (data == null) {
      throw new IllegalStateException(
          this
              + (closed
                  ? " has been closed with its block"
                  : pending == null
                      ? " has no values. Call initialize or loadParameters on the block first."
                      : " has no values yet, since its shape depends on the input. Apply the block"
                          + " once."));
    }
    return replicas.choose(data);
  }

  /** Returns the values, first making them with this shape if that was deferred. */
  public synchronized NDArray data(Shape shape) {
    if (data == null && pending != null) {
      Pending plan = pending;
      requireFit(shape);
      aside(
          () ->
              Scope.call(
                  () -> {
                    NDArray values =
                        RandomKeys.withSeed(plan.seed, () -> plan.initializer.create(shape));
                    if (!values.shape().equals(shape)) {
                      throw new IllegalArgumentException(
                          this
                              + " needs shape "
                              + shape
                              + ", but its initializer made "
                              + values.shape());
                    }
                    return adopt(values, context());
                  }));
    }
    return data();
  }

  /**
   * Overwrites the values with a copy of these. The first values also settle a deferred shape, and
   * the device unless the block was moved.
   */
  public synchronized void setData(NDArray values) {
    requireFit(values.shape());
    if (data == null) {
      Context target = device != null ? device : values.context();
      aside(() -> adopt(values, target));
      return;
    }
    if (Modes.current().trace() == null) {
      awaitValues(values); // otherwise failed values would be skipped in silence
    }
    try (var _ = Autograd.pause();
        var _ = Scope.open()) {
      data.assign(Placement.on(context(), values));
    }
  }

  /** Returns the gradient that the last backward pass stored. */
  public NDArray grad() {
    if (!isTrainable()) {
      throw new IllegalStateException(
          this + (isState ? " is state" : " is frozen") + ", and has no gradient");
    }
    return data().grad();
  }

  /** Chooses whether backward passes replace the gradient or add to it, and sets it to zero. */
  public synchronized void setGradientMode(GradientMode mode) {
    gradientMode = requireNonNull(mode, "mode");
    if (data != null && isTrainable()) {
      data.attachGrad(mode, gradientStorage);
    }
  }

  /**
   * Chooses the gradient's storage type, and sets it to zero. With a row-sparse one, a step takes
   * time only for the rows that were used, if the optimizer {@linkplain
   * dev.hadron.gluon.optim.Optimizer#isLazy is lazy}.
   */
  public synchronized void setGradientStorage(StorageType storage) {
    requireNonNull(storage, "storage");
    if (storage != StorageType.DENSE
        && (sizes.length == 0 || (storage == StorageType.CSR && sizes.length != 2))) {
      throw new IllegalArgumentException(this + " cannot have a " + storage + " gradient");
    }
    gradientStorage = storage;
    setGradientMode(gradientMode);
  }

  /** Returns whether it has a gradient, and so is updated by a trainer. */
  public synchronized boolean isTrainable() {
    return !isState && !isFrozen;
  }

  /**
   * Stops or resumes its training. A frozen parameter has no gradient, so none is computed for it.
   * This, like a cast or a move, closes the array that {@link #data()} gave before.
   */
  public synchronized void setFrozen(boolean frozen) {
    boolean was = isFrozen;
    isFrozen = frozen;
    if (!isState && frozen != was) {
      rebuild(() -> isFrozen = was);
    }
  }

  /** Multiplies its learning rate in any trainer, as Gluon's {@code lr_mult} does. */
  public synchronized void setRateScale(double scale) {
    rateScale = Require.atLeast("Parameter", "rate's scale", scale, 0);
  }

  /** Multiplies its weight decay in any trainer, as Gluon's {@code wd_mult} does. */
  public synchronized void setDecayScale(double scale) {
    decayScale = Require.atLeast("Parameter", "decay's scale", scale, 0);
  }

  /** Returns whether it has values yet. */
  public synchronized boolean hasData() {
    return data != null;
  }

  @Override
  public synchronized String toString() {
    String shape =
        data != null
            ? data.shape().toString()
            : Arrays.stream(sizes)
                .mapToObj(size -> size == DEFERRED ? "?" : Long.toString(size))
                .collect(Collectors.joining(", ", "(", ")"));
    return "parameter '" + path.get() + "' " + shape;
  }

  synchronized DType dtype() {
    return dtype;
  }

  synchronized Context context() {
    return device != null ? device : Context.cpu();
  }

  /** Tells one stored gradient from another. A move does not make it a new one. */
  synchronized Revision gradientRevision() {
    Revision now = Revision.of(grad());
    return movedGradient != null && movedGradient.copy.equals(now) ? movedGradient.original : now;
  }

  /** Whether it has values, or knows how to make them. */
  synchronized boolean isInitialized() {
    return data != null || pending != null;
  }

  synchronized long pendingSeed() {
    return pending == null ? 0 : pending.seed;
  }

  synchronized void setPendingSeed(long seed) {
    pending = pending == null ? null : new Pending(pending.initializer, seed);
  }

  boolean isState() {
    return isState;
  }

  synchronized double rateScale() {
    return rateScale;
  }

  synchronized double decayScale() {
    return decayScale;
  }

  /**
   * Whether it can hold these values without losing precision. Half precision takes what it is
   * given.
   */
  synchronized boolean canTake(NDArray values) {
    return fits(values.shape())
        && (values.dtype() == dtype
            || (values.dtype().isFloating()
                && dtype.isFloating()
                && values.dtype() != DType.FLOAT64));
  }

  synchronized void cast(DType ofBlock) {
    DType target =
        !dtype.isFloating()
            ? dtype
            : keepsPrecision ? Promotion.of(ofBlock, DType.FLOAT32) : ofBlock;
    if (target != dtype) {
      DType was = dtype;
      dtype = target;
      rebuild(() -> dtype = was);
    }
  }

  synchronized void moveTo(Context target) {
    replicas.close();
    NDArray old = data;
    if (old == null) {
      device = target;
    } else if (!target.equals(device)) {
      aside(() -> Scope.call(() -> adoptWithGradient(old, target)));
      old.close();
    }
  }

  /** The gradient is copied first, so that nothing has changed if memory runs out. */
  private NDArray adoptWithGradient(NDArray old, Context target) {
    if (!isTrainable()) {
      return adopt(old, target);
    }
    Revision original = gradientRevision();
    NDArray gradient = old.grad().to(target);
    NDArray own = ownedCopy(old, target);
    try {
      own.grad().assign(gradient);
    } catch (Throwable thrown) {
      own.close();
      throw thrown;
    }
    data = own;
    device = target;
    movedGradient = new MovedGradient(original, Revision.of(own.grad()));
    return own;
  }

  /** Closing the old array tells each trace that captured it to trace again. */
  private void rebuild(Runnable undo) {
    NDArray old = data;
    if (old != null) {
      try {
        aside(() -> adopt(old, context()));
      } catch (Throwable thrown) {
        undo.run();
        throw thrown;
      }
      old.close();
    }
  }

  synchronized StorageType gradientStorage() {
    return gradientStorage;
  }

  synchronized GradientMode gradientMode() {
    return gradientMode;
  }

  synchronized void nameIfUnnamed(Supplier<String> name) {
    if (path.get().isEmpty()) {
      path = name;
    }
  }

  /**
   * Renames it in memory profiles. A tied parameter follows only the block that declared it first.
   */
  synchronized void moveSite(Site from, Site to) {
    if (site.equals(from)) {
      site = to;
      if (data != null) {
        Handles.describe(data, purpose(Purpose.Kind.PARAMETER));
        if (isTrainable()) {
          Handles.describe(data.grad(), purpose(Purpose.Kind.GRADIENT));
        }
      }
    }
  }

  synchronized Purpose purpose(Purpose.Kind kind) {
    return Purpose.owned(kind, site.equals(Site.NONE) ? Site.ofBlock("Parameter") : site);
  }

  synchronized void initialize(Initializer fallback) {
    requireOpen();
    if (data == null) {
      pending = new Pending(ownInitializer != null ? ownInitializer : fallback, RandomKeys.next());
      if (Arrays.stream(sizes).noneMatch(size -> size == DEFERRED)) {
        data(Shape.of(sizes));
      }
    }
  }

  synchronized boolean fits(Shape shape) {
    if (data != null) {
      return data.shape().equals(shape);
    }
    return shape.rank() == sizes.length
        && IntStream.range(0, sizes.length)
            .allMatch(axis -> sizes[axis] == DEFERRED || sizes[axis] == shape.get(axis));
  }

  synchronized void close() {
    replicas.close();
    closed = true;
    pending = null;
    if (data != null) {
      data.close();
      data = null;
    }
  }

  /** Not a read of the user's, as far as a profile is concerned. */
  private static void awaitValues(NDArray values) {
    if (SparseArrays.is(values)) {
      SparseArrays.forEachPart("a parameter", values, Parameter::awaitValues);
    } else {
      Handles.use("a parameter", values, tensor -> HostAccess.await("waitForParameter", tensor));
    }
  }

  private NDArray adopt(NDArray values, Context target) {
    NDArray own = ownedCopy(values, target);
    data = own;
    device = target;
    pending = null;
    return own;
  }

  /** Returns a copy that could be its data, with a gradient if it needs one. */
  synchronized NDArray ownedCopy(NDArray values, Context target) {
    awaitValues(values); // state that began as a failure could never be read
    NDArray own;
    try (var _ = Scope.open()) {
      own =
          Handles.describe(
              Casts.ifNeeded(SparseArrays.dense(Placement.on(target, values)), dtype).snapshot(),
              purpose(Purpose.Kind.PARAMETER));
    }
    try {
      if (isTrainable()) {
        own.attachGrad(gradientMode, gradientStorage);
      }
    } catch (RuntimeException e) {
      own.close();
      throw e;
    }
    return Writes.markAsState(own);
  }

  /** Values are made for real, even if the first call is being traced or recorded. */
  private static void aside(Supplier<NDArray> work) {
    Modes.current().aside(work);
  }

  private void requireFit(Shape shape) {
    requireOpen();
    if (!fits(shape)) {
      throw new IllegalArgumentException(this + " cannot take shape " + shape);
    }
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException(this + " has been closed with its block");
    }
  }
}
