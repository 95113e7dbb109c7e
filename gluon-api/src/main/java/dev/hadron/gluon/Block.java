package dev.hadron.gluon;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.internal.base.Attribution;
import dev.hadron.internal.base.Site;
import dev.hadron.internal.dispatch.Trace;
import dev.hadron.internal.engine.Listeners;
import dev.hadron.internal.hybrid.Hybrid;
import dev.hadron.internal.runtime.Devices;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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
  /** Takes a hook off its block as it closes. Only Hadron implements it. */
  public interface Hook extends AutoCloseable {
    @Override
    void close();
  }

  /** Calls recurse through the levels, and must fit on a stack. */
  private static final int MAX_LEVELS = 256;

  private final Map<String, Block<?, ?>> children = new LinkedHashMap<>();
  private final List<Block<?, ?>> holders = new CopyOnWriteArrayList<>();
  private final List<BiConsumer<? super I, ? super O>> hooks = new CopyOnWriteArrayList<>();

  /** While any of its descendants has a hook, it runs eagerly, so that the hook sees values. */
  private final AtomicInteger hooksBelow = new AtomicInteger();

  private volatile List<Context> devices = List.of(Context.cpu());
  private volatile boolean isFixedInPredictMode;

  /** Whether it and all its descendants are frozen. */
  private volatile boolean isFrozen;

  private final Map<String, Parameter> ownParameters = new LinkedHashMap<>();
  private @Nullable Block<?, ?> parent;
  private String name = "";
  private int levels = 1;

  /** Its path from the outermost block, whose class comes first. */
  private volatile Site site = Site.ofBlock(kind());

  private volatile @Nullable Hybrid<I, O> hybrid;

  /** Makes a block with no children and no parameters yet. */
  protected Block() {}

  /** Computes the output. */
  protected abstract O forward(I input);

  /** Runs the block. */
  public final O apply(I input) {
    requireNonNull(input, "input");
    if (devices.size() > 1 && !Replicas.isChosen()) {
      return Replicas.apply(parameters().values(), devices, input, () -> apply(input));
    }
    Attribution caller = Attribution.current();
    Site outer = caller.site();
    caller.moveTo(outer.resolve(site));
    try (var _ = Listeners.apiCall("forward");
        var _ = ownMode()) {
      if (Trace.isExporting()) {
        return Trace.inLayer(pathOf(""), () -> forward(input));
      }
      Hybrid<I, O> compiled = hybrid;
      O output = compiled != null && hooksBelow.get() == 0 ? compiled.apply(input) : forward(input);
      hooks.forEach(hook -> hook.accept(input, output));
      return output;
    } catch (IllegalArgumentException e) {
      throw parent != null && children.isEmpty() && e.getClass() == IllegalArgumentException.class
          ? new IllegalArgumentException(
              e.getMessage() + "\nIn " + kind() + " '" + pathOf("") + "'.", e)
          : e;
    } finally {
      caller.moveTo(outer);
    }
  }

  /**
   * Makes {@link #apply} run as one compiled plan, and so does its backward pass. {@link #forward}
   * then runs only once for each type of input and each mode, on arrays without values. So it
   * cannot read them, and what it takes from Java variables is fixed. Call this again to have it
   * run afresh. After 16 calls in a row that each had a new type of input, it runs eagerly for a
   * type that it has not met lately.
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
   * Returns the parameters whose whole names match a regular expression, such as {@code
   * ".*(bias|gamma|beta)"}.
   *
   * @throws IllegalArgumentException if none does
   */
  public final Map<String, Parameter> parameters(String pattern) {
    Predicate<String> matches = Pattern.compile(pattern).asMatchPredicate();
    var seen = new HashSet<Parameter>();
    Map<String, Parameter> chosen = parametersByEveryName();
    chosen.entrySet().removeIf(each -> !matches.test(each.getKey()) || !seen.add(each.getValue()));
    require(
        !chosen.isEmpty(),
        "'%s' matches none of the parameters %s",
        pattern,
        parameters().keySet());
    return Collections.unmodifiableMap(chosen);
  }

  /**
   * Stops or resumes its training: freezes its parameters, and fixes it in predict mode, so its
   * running statistics stay too.
   */
  public final void setFrozen(boolean frozen) {
    parameters().values().forEach(parameter -> parameter.setFrozen(frozen));
    var affected = new LinkedHashSet<Block<?, ?>>();
    descendants().forEach(inner -> inner.walk(block -> block.holders, affected));
    (frozen ? descendants() : affected.stream()).forEach(block -> block.isFrozen = frozen);
    affected.forEach(Block::retrace);
  }

  /**
   * Makes it run in predict mode even while the caller trains, so with no dropout and with its
   * running statistics.
   */
  public final void setFixedInPredictMode(boolean fixed) {
    isFixedInPredictMode = fixed;
    ancestors().forEach(Block::retrace);
  }

  /**
   * Converts its floating-point parameters, now or when they are made. Inputs must then have this
   * dtype too.
   */
  public final void cast(DType dtype) {
    require(dtype.isFloating(), "cast: needs a floating-point dtype, but has %s", dtype);
    parameters().values().forEach(parameter -> parameter.cast(dtype));
  }

  /**
   * Moves its parameters to a device, now or when they are made or loaded. Their gradients go with
   * them, and a trainer's state follows at its next update. Inputs must then be on that device too.
   *
   * @throws dev.hadron.HadronException if the device is not available
   */
  public final void to(Context device) {
    to(List.of(requireNonNull(device, "device")));
  }

  /**
   * Moves it to the first of these devices, and lets it be applied on the others too. It keeps a
   * copy of its parameters on each, which follows them, and a trainer sums the copies' gradients.
   * The running statistics are the first device's.
   *
   * @throws dev.hadron.HadronException if a device is not available
   */
  public final void to(List<Context> devices) {
    List<Context> all = List.copyOf(devices);
    require(
        !all.isEmpty() && Set.copyOf(all).size() == all.size(),
        "to: needs one or more different devices, but has %s",
        all);
    all.forEach(Devices::device); // even if nothing has values yet
    parameters().values().forEach(parameter -> parameter.moveTo(all.getFirst()));
    descendants().forEach(block -> block.devices = all);
  }

  /**
   * Returns the device for its inputs: that of its first parameter, or else the one that it was
   * moved to, or else the CPU.
   */
  public final Context context() {
    return descendants()
        .flatMap(block -> block.ownParameters.values().stream())
        .findFirst()
        .map(Parameter::context)
        .orElse(devices.getFirst());
  }

  /**
   * Overwrites its parameters and running statistics with those of a block of the same structure.
   */
  public final void copyFrom(Block<?, ?> other) {
    blendFrom(other, 1);
  }

  /**
   * Moves each parameter and running statistic this share of the way to another block's, as for a
   * target network or a moving average. One that has no values yet takes the other's.
   */
  public final void blendFrom(Block<?, ?> other, double share) {
    Blending.blend(parameters(), other.parameters(), share);
  }

  /**
   * Calls back with the input and the output of each call, which belong to the caller. Until the
   * hook is closed, hybridized blocks around this one run eagerly.
   */
  public final Hook onForward(BiConsumer<? super I, ? super O> hook) {
    requireNonNull(hook, "hook");
    BiConsumer<I, O> own = hook::accept;
    List<Block<?, ?>> around = ancestors().toList();
    hooks.add(own);
    around.forEach(block -> block.hooksBelow.incrementAndGet());
    return () -> {
      if (hooks.remove(own)) {
        around.forEach(block -> block.hooksBelow.decrementAndGet());
      }
    };
  }

  /**
   * Calls it once in predict mode, and returns a table of each layer's output shape and number of
   * parameters.
   */
  public final String summary(I example) {
    return BlockSummary.of(this, example);
  }

  /**
   * Saves the parameters as MXNet's {@code save_parameters} does, or as safetensors if the file's
   * name ends so. If it throws, an earlier file is intact.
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
    loadParameters(file, Matching.strict());
  }

  /**
   * Loads a file in part, or under other names, and returns the names of the parameters that it
   * left as they were.
   */
  public final List<String> loadParameters(Path file, Matching matching) {
    Set<Parameter> loaded = ParameterFiles.load(file, parametersByEveryName(), matching);
    return parameters().entrySet().stream()
        .filter(each -> !loaded.contains(each.getValue()))
        .map(Map.Entry::getKey)
        .toList();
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

  /**
   * Runs another method of this block as {@link #apply} would: in predict mode, if it is frozen or
   * fixed in that.
   */
  protected final <T> T inOwnMode(Supplier<T> body) {
    Attribution caller = Attribution.current();
    try (var _ = ownMode()) {
      return caller.at(caller.site().resolve(site), body);
    }
  }

  private Autograd.@Nullable Mode ownMode() {
    return isFixedInPredictMode || isFrozen ? Autograd.predictMode() : null;
  }

  /** Declares a child, and returns it. */
  protected final <B extends Block<?, ?>> B child(String name, B child) {
    Block<?, ?> block = requireNonNull(child, "child");
    if (block.descendants().anyMatch(this::equals)) {
      throw new IllegalArgumentException(
          "the block '" + name + "' cannot be a child of itself or of its own descendant");
    }
    String key = unused(name);
    growTo(block.levels + 1);
    children.put(key, block);
    block.holders.add(this);
    if (block.parent == null) {
      block.parent = this;
      block.name = name;
      block.moveTo(site.member(name));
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
    parameter.moveSite(Site.NONE, site.member(name));
    return parameter;
  }

  /** Makes this another face of a block, whose parameters keep their names. */
  final void wrap(Block<?, ?> inner) {
    growTo(inner.levels + 1);
    children.put("", inner);
    inner.holders.add(this);
    if (inner.parent == null) {
      inner.parent = this;
      inner.moveTo(site);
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

  /** Itself, and all blocks inside it. */
  final Stream<Block<?, ?>> descendants() {
    return walk(block -> block.children.values(), new LinkedHashSet<>()).stream();
  }

  private Stream<Block<?, ?>> ancestors() {
    return walk(block -> block.holders, new LinkedHashSet<>()).stream().skip(1);
  }

  /** Returns {@code seen}, with this block and all that {@code next} leads to from it. */
  private Set<Block<?, ?>> walk(
      Function<Block<?, ?>, Collection<Block<?, ?>>> next, Set<Block<?, ?>> seen) {
    if (seen.add(this)) {
      next.apply(this).forEach(block -> block.walk(next, seen));
    }
    return seen;
  }

  private void growTo(int least) {
    if (least > MAX_LEVELS) {
      throw new IllegalArgumentException(
          "blocks nest at most "
              + MAX_LEVELS
              + " deep. Put a long chain of layers into one Sequential.");
    }
    if (least > levels) {
      holders.forEach(holder -> holder.growTo(least + 1));
      levels = least;
    }
  }

  final boolean hasChildren() {
    return !children.isEmpty();
  }

  final Collection<Parameter> ownParameters() {
    return ownParameters.values();
  }

  /** A trace holds the paths of its blocks, so it is dropped. */
  private void moveTo(Site target) {
    Site earlier = site;
    site = target;
    ownParameters.forEach(
        (key, parameter) -> parameter.moveSite(earlier.member(key), target.member(key)));
    children.values().stream()
        .filter(child -> equals(child.parent))
        .forEach(child -> child.moveTo(target.member(child.name)));
    retrace();
    forgetTraces();
  }

  private void retrace() {
    Optional.ofNullable(hybrid).ifPresent(Hybrid::close);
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

  final String pathOf(String member) {
    return parent == null
        ? member
        : parent.pathOf(member.isEmpty() || name.isEmpty() ? name + member : name + "." + member);
  }

  final String kind() {
    return getClass().isAnonymousClass() ? "Block" : getClass().getSimpleName();
  }
}
