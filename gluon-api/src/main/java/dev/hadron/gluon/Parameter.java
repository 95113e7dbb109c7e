package dev.hadron.gluon;

import static java.util.Objects.requireNonNull;

import dev.hadron.Autograd;
import dev.hadron.DType;
import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.internal.dispatch.Modes;
import dev.hadron.internal.dispatch.RandomKeys;
import dev.hadron.internal.ops.pointwise.Promotion;
import dev.hadron.internal.ops.pointwise.Writes;
import java.util.Arrays;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An array that a block owns, which is float32 unless it came with a graph. Sizes that depend on
 * the input can be left {@link #DEFERRED}; the values are then made at the first call. They are in
 * no scope, and close with the block.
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

  private final long[] sizes;
  private final DType dtype;
  private final boolean trainable;
  private final @Nullable Initializer ownInitializer;
  private Supplier<String> path = () -> "";
  private GradientMode gradientMode = GradientMode.WRITE;
  private @Nullable Pending pending;
  private @Nullable NDArray data;
  private boolean keepsPrecision;
  private boolean closed;

  private Parameter(
      long[] sizes, DType dtype, boolean trainable, @Nullable Initializer ownInitializer) {
    this.dtype = dtype;
    this.sizes = sizes.clone();
    this.trainable = trainable;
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
   * Keeps this in float32 when its block is cast to half precision, as a normalization's statistics
   * need. Returns it.
   */
  public synchronized Parameter inFullPrecision() {
    keepsPrecision = true;
    return this;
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
    return data;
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
                    return adopt(values);
                  }));
    }
    return data();
  }

  /** Overwrites the values with a copy of these, which also settles a deferred shape. */
  public synchronized void setData(NDArray values) {
    requireFit(values.shape());
    if (data == null) {
      aside(() -> adopt(values));
      return;
    }
    if (Modes.current().trace() == null) {
      values.waitToRead(); // otherwise failed values would be skipped in silence
    }
    try (var _ = Autograd.pause()) {
      data.assign(values);
    }
  }

  /** Returns the gradient that the last backward pass stored. */
  public NDArray grad() {
    if (!trainable) {
      throw new IllegalStateException(this + " is state, and has no gradient");
    }
    return data().grad();
  }

  /** Chooses whether backward passes replace the gradient or add to it, and sets it to zero. */
  public synchronized void setGradientMode(GradientMode mode) {
    gradientMode = requireNonNull(mode, "mode");
    if (data != null && trainable) {
      data.attachGrad(mode);
    }
  }

  /** Returns whether it has a gradient, and so is updated by a trainer. */
  public boolean isTrainable() {
    return trainable;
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

  /** The dtype that it has in a block of this dtype. */
  synchronized DType dtypeIn(DType block) {
    return !dtype.isFloating()
        ? dtype
        : keepsPrecision ? Promotion.of(block, DType.FLOAT32) : block;
  }

  synchronized GradientMode gradientMode() {
    return gradientMode;
  }

  synchronized void nameIfUnnamed(Supplier<String> name) {
    if (path.get().isEmpty()) {
      path = name;
    }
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
    closed = true;
    pending = null;
    if (data != null) {
      data.close();
      data = null;
    }
  }

  private NDArray adopt(NDArray values) {
    values.waitToRead(); // state that began as a failure could never be read
    NDArray own;
    try (NDArray converted = values.asType(dtype)) {
      own = converted.snapshot();
    }
    try {
      if (trainable) {
        own.attachGrad(gradientMode);
      }
    } catch (RuntimeException e) {
      own.close();
      throw e;
    }
    data = Writes.markAsState(own);
    pending = null;
    return own;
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
