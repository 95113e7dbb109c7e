package dev.hadron.gluon;

import static java.util.Objects.requireNonNull;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.internal.dispatch.Trace;
import dev.hadron.internal.engine.Listeners;
import dev.hadron.internal.hybrid.Hybrid;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A part of a network. Override {@link #forward}, and call {@link #apply}.
 *
 * {@snippet :
 * final class Residual extends Layer {
 *   private final Dense inner = child("inner", Dense.of(256));
 *
 *   protected NDArray forward(NDArray x) {
 *     return x.add(inner.apply(x).relu());
 *   }
 * }
 * }
 *
 * <p>Any number of threads may apply a block at once. Build, initialize and load it before that.
 *
 * @param <I> an array, or records and lists of arrays
 * @param <O> likewise
 */
public abstract class Block<I, O> implements AutoCloseable {
  private final Map<String, Block<?, ?>> children = new LinkedHashMap<>();
  private final Map<String, Parameter> ownParameters = new LinkedHashMap<>();
  private @Nullable Block<?, ?> parent;
  private String name = "";
  private volatile @Nullable Hybrid<I, O> hybrid;

  /** Makes a block with no children and no parameters yet. */
  protected Block() {}

  /** Computes the output. */
  protected abstract O forward(I input);

  /** Runs the block. */
  public final O apply(I input) {
    requireNonNull(input, "input");
    Hybrid<I, O> compiled = hybrid;
    try (var _ = Listeners.apiCall("forward")) {
      if (Trace.isExporting()) {
        return Trace.inLayer(pathOf(""), () -> forward(input));
      }
      return compiled != null ? compiled.apply(input) : forward(input);
    } catch (IllegalArgumentException e) {
      throw parent != null && children.isEmpty() && e.getClass() == IllegalArgumentException.class
          ? new IllegalArgumentException(
              e.getMessage() + "\nIn " + kind() + " '" + pathOf("") + "'.", e)
          : e;
    }
  }

  /**
   * Makes {@link #apply} run as one compiled plan, and so does its backward pass. {@link #forward}
   * then runs only once for each type of input and each mode, on arrays without values. So it
   * cannot read them, and what it takes from Java variables is fixed. Call this again to have it
   * run afresh.
   */
  public final void hybridize() {
    hybridize(true);
  }

  /** Turns {@link #hybridize()} on or off. Either way, this block's descendants are made eager. */
  public final void hybridize(boolean on) {
    compileWith(on ? Hybridization.of() : null);
  }

  /** As {@link #hybridize()}, with options. */
  public final void hybridize(Hybridization options) {
    compileWith(requireNonNull(options, "options"));
  }

  private synchronized void compileWith(@Nullable Hybridization options) {
    children.values().forEach(child -> child.hybridize(false));
    Hybrid<I, O> earlier = hybrid;
    hybrid = options == null ? null : new Hybrid<>(kind(), options.tuning(), this::forward);
    if (earlier != null) {
      earlier.close();
    }
    forgetTraces();
  }

  /** For a block that compiles by itself. */
  void forgetTraces() {}

  /** Gives values to the parameters that have none, now or when their shapes are known. */
  public final void initialize(Initializer initializer) {
    requireNonNull(initializer, "initializer");
    parameters().values().forEach(parameter -> parameter.initialize(initializer));
  }

  /**
   * Returns its own and its descendants' parameters, by names such as {@code 0.weight}. A shared
   * one appears once.
   */
  public final Map<String, Parameter> parameters() {
    var seen = new HashSet<Parameter>();
    Map<String, Parameter> distinct = parametersByEveryName();
    distinct.values().removeIf(parameter -> !seen.add(parameter));
    return Collections.unmodifiableMap(distinct);
  }

  /**
   * Saves the parameters as MXNet's {@code save_parameters} does. If it throws, an earlier file is
   * intact.
   */
  public final void saveParameters(Path file) {
    var arrays = new LinkedHashMap<String, NDArray>();
    parameters().forEach((key, parameter) -> arrays.put(key, parameter.data()));
    NDArrays.save(file, arrays);
  }

  /**
   * Loads a file that {@link #saveParameters} or MXNet's {@code save_parameters} wrote.
   *
   * @throws IllegalArgumentException listing every missing, extra or misshapen array; nothing is
   *     changed
   */
  public final void loadParameters(Path file) {
    ParameterFiles.load(file, parametersByEveryName());
  }

  /**
   * Writes {@code prefix-symbol.json} and {@code prefix-0000.params}, which MXNet 1.9.1, {@link
   * SymbolBlock} and {@link Predictor} load. {@link #forward} is traced for the example's shapes
   * and for others, to find the axes that can have any size. If this throws, earlier files are
   * intact.
   *
   * @param example an argument, whose values do not matter
   * @throws IllegalArgumentException naming each operator that MXNet lacks
   */
  public final void export(Path prefix, I example) {
    Exports.save(prefix, true, () -> Exports.trace(this, example));
  }

  /**
   * As {@link #export}, but the graph may have operators that only Hadron has, your own among them.
   */
  public final void exportForHadron(Path prefix, I example) {
    Exports.save(prefix, false, () -> Exports.trace(this, example));
  }

  /** Releases its own and its descendants' parameters. */
  @Override
  public final void close() {
    hybridize(false);
    parameters().values().forEach(Parameter::close);
  }

  /** Declares a child, and returns it. */
  protected final <B extends Block<?, ?>> B child(String name, B child) {
    Block<?, ?> block = requireNonNull(child, "child");
    if (block.contains(this)) {
      throw new IllegalArgumentException(
          "the block '" + name + "' cannot be a child of itself or of its own descendant");
    }
    children.put(unused(name), block);
    if (block.parent == null) {
      block.parent = this;
      block.name = name;
    }
    return child;
  }

  /** Declares a parameter, and returns it. Declare one in two blocks to tie their weights. */
  protected final Parameter parameter(String name, Parameter parameter) {
    return declare(unused(name), requireNonNull(parameter, "parameter"));
  }

  /** A graph's names may have dots. */
  final Parameter declare(String name, Parameter parameter) {
    ownParameters.put(name, parameter);
    parameter.nameIfUnnamed(() -> pathOf(name));
    return parameter;
  }

  /** Makes this another face of a block, whose parameters keep their names. */
  final void wrap(Block<?, ?> inner) {
    children.put("", inner);
    if (inner.parent == null) {
      inner.parent = this;
    }
  }

  /** Returns its class and its parameters' shapes, with a line for each child. */
  @Override
  public String toString() {
    var text = new StringBuilder(kind());
    ownParameters.values().forEach(parameter -> text.append(", ").append(parameter));
    children.forEach(
        (key, child) -> text.append("\n").append((key + ": " + child).indent(2).stripTrailing()));
    return text.toString();
  }

  private Map<String, Parameter> parametersByEveryName() {
    var all = new LinkedHashMap<>(ownParameters);
    children.forEach(
        (prefix, child) ->
            child
                .parametersByEveryName()
                .forEach(
                    (key, parameter) ->
                        all.put(prefix.isEmpty() ? key : prefix + "." + key, parameter)));
    return all;
  }

  private boolean contains(Block<?, ?> other) {
    return equals(other) || children.values().stream().anyMatch(child -> child.contains(other));
  }

  private String unused(String member) {
    if (member.isEmpty()
        || member.contains(".")
        || children.containsKey(member)
        || ownParameters.containsKey(member)) {
      throw new IllegalArgumentException(
          kind()
              + ": a child's or parameter's name must be new, not empty, and without dots, but it"
              + " is '"
              + member
              + "'");
    }
    return member;
  }

  private String pathOf(String member) {
    return parent == null
        ? member
        : parent.pathOf(member.isEmpty() || name.isEmpty() ? name + member : name + "." + member);
  }

  private String kind() {
    return getClass().isAnonymousClass() ? "Block" : getClass().getSimpleName();
  }
}
