package dev.hadron.gluon;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.Autograd;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.internal.checkpoint.SavedArrays;
import dev.hadron.gluon.internal.checkpoint.SharedFile;
import dev.hadron.gluon.kvstore.KVStore;
import dev.hadron.internal.base.FileErrors;
import dev.hadron.internal.dispatch.RandomKeys;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.symbol.Mismatches;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * All that a run needs to go on as if it had never stopped: the parts that you name, and the state
 * of the random numbers. Immutable: each part returns a new checkpoint.
 *
 * {@snippet :
 * var checkpoint = Checkpoint.of().with("net", net).with("trainer", trainer).with("data", loader);
 * checkpoint.restoreIfPresent(file);
 * // ... and between steps:
 * checkpoint.save(file);
 * }
 *
 * <p>It holds state, not code: build the same blocks, optimizers and schedules before restoring.
 * They may be on any device.
 */
public final class Checkpoint {
  private static final String VERSION_KEY = "hadron_checkpoint";
  private static final long VERSION = 1;
  private static final String DEFERRED = "/seed";
  private static final String RANDOM_KEY = "hadron_random";

  /** Restoring first checks every part, and only then runs what those checks returned. */
  private record Part(
      boolean needsParameters,
      Supplier<Map<String, NDArray>> arrays,
      Function<SavedArrays, Runnable> prepare) {}

  private final Map<String, Part> parts;

  /** The store of the last trainer among the parts. */
  private final Supplier<KVStore> store;

  private Checkpoint(Map<String, Part> parts, Supplier<KVStore> store) {
    this.parts = parts;
    this.store = store;
  }

  /** Returns a checkpoint of the random numbers alone. */
  public static Checkpoint of() {
    return new Checkpoint(Map.of(), KVStore::local);
  }

  /** Adds a block's parameters and running statistics. */
  public Checkpoint with(String name, Block<?, ?> block) {
    requireNonNull(block, "block");
    return with(name, new Part(false, () -> arraysOf(block), saved -> prepare(block, saved)));
  }

  /**
   * A parameter that waits for its shape has the seed that its values will come from, if it has
   * been initialized.
   */
  private static Map<String, NDArray> arraysOf(Block<?, ?> block) {
    var arrays = new LinkedHashMap<String, NDArray>();
    block
        .parameters()
        .forEach(
            (key, parameter) ->
                arrays.put(
                    parameter.hasData() ? key : key + DEFERRED,
                    parameter.hasData()
                        ? parameter.data()
                        : NDArray.of(new long[] {parameter.pendingSeed()})));
    return arrays;
  }

  private static Runnable prepare(Block<?, ?> block, SavedArrays saved) {
    List<Runnable> steps =
        block.parameters().entrySet().stream()
            .map(each -> prepare(each.getKey(), each.getValue(), saved))
            .toList();
    return () -> steps.forEach(Runnable::run);
  }

  private static Runnable prepare(String key, Parameter parameter, SavedArrays saved) {
    if (saved.has(key + DEFERRED)) {
      Optional<NDArray> seed = saved.take(key + DEFERRED, Shape.of(1));
      saved
          .part(key)
          .check(!parameter.hasData(), "was saved before it had values, but has some now");
      return () -> parameter.setPendingSeed(seed.orElseThrow().toLongArray()[0]);
    }
    Optional<NDArray> values = saved.take(key);
    values.ifPresent(
        array ->
            saved
                .part(key)
                .check(
                    parameter.canTake(array),
                    "is " + Handles.type(array) + ", which does not fit " + parameter));
    return () -> parameter.setData(values.orElseThrow());
  }

  /**
   * Adds a trainer's optimizer state, learning rate, place in its schedule, loss scale and
   * accumulated gradients. If the trainer has other ranks, all must save and restore together, and
   * only rank 0 touches the file.
   */
  public Checkpoint with(String name, Trainer trainer) {
    return new Checkpoint(
        with(name, new Part(true, trainer::save, trainer::prepareToRestore)).parts, trainer::store);
  }

  /**
   * Adds a loader's place in the data, with the seed of its order and augmentation. A restored
   * loader finishes the pass that it was in, even if that loop had been left.
   */
  public Checkpoint with(String name, DataLoader loader) {
    requireNonNull(loader, "loader");
    return with(
        name,
        new Part(
            false,
            () -> {
              DataLoader.Position position = loader.position();
              return Map.of(
                  "position",
                  NDArray.of(new long[] {position.seed(), position.pass(), position.batch()}));
            },
            saved -> {
              Optional<long[]> position =
                  saved.take("position", Shape.of(3)).map(NDArray::toLongArray);
              position.ifPresent(
                  at ->
                      saved.check(
                          at[1] >= 0 && at[2] >= 0 && at[2] < Math.max(1, loader.size()),
                          "is at batch " + at[2] + ", but the loader has " + loader.size()));
              return () ->
                  position.ifPresent(
                      at -> loader.seek(new DataLoader.Position(at[0], at[1], at[2])));
            }));
  }

  /**
   * Adds an array of your own, such as a counter or a replay buffer. Restoring overwrites it in
   * place.
   */
  public Checkpoint with(String name, NDArray array) {
    requireNonNull(array, "array");
    return with(
        name,
        new Part(
            false,
            () -> Map.of("values", array),
            saved -> {
              Optional<NDArray> values = saved.take("values", array.shape());
              values.ifPresent(
                  found ->
                      saved.check(
                          found.dtype() == array.dtype(),
                          "is " + found.dtype() + ", not " + array.dtype()));
              return () -> array.assign(values.orElseThrow().to(array.context()));
            }));
  }

  private Checkpoint with(String name, Part part) {
    require(
        !name.isEmpty() && !name.contains("/") && !parts.containsKey(name),
        "Checkpoint: a part's name must be new, not empty, and without a slash, but it is '%s'",
        name);
    var more = new LinkedHashMap<>(parts);
    more.put(name, part);
    return new Checkpoint(more, store);
  }

  /**
   * Writes one file. If this throws, or the process is killed, an earlier file of that name is
   * intact.
   */
  public void save(Path file) {
    try (var _ = Scope.open();
        var _ = Autograd.pause()) {
      var arrays = new LinkedHashMap<String, NDArray>();
      arrays.put(VERSION_KEY, NDArray.of(new long[] {VERSION}));
      arrays.put(RANDOM_KEY, NDArray.of(RandomKeys.state()));
      parts.forEach((name, part) -> arrays.putAll(SavedArrays.within(name, part.arrays.get())));
      store.get().onFirstRank(() -> NDArrays.save(file, arrays));
    }
  }

  /**
   * Puts every part back as it was saved.
   *
   * @throws IllegalArgumentException listing all that does not match; nothing is changed
   * @throws java.io.UncheckedIOException if the file is missing or damaged
   */
  public void restore(Path file) {
    if (!restoreIfPresent(file)) {
      throw FileErrors.cannot("read", file, new NoSuchFileException(file.toString()));
    }
  }

  /** Restores if the file exists, and returns whether it does. */
  public boolean restoreIfPresent(Path file) {
    try (var _ = Scope.open();
        var _ = Autograd.pause()) {
      Optional<SavedArrays> saved = SharedFile.load(store.get(), file).map(SavedArrays::new);
      saved.ifPresent(found -> restore(file, found));
      return saved.isPresent();
    }
  }

  private void restore(Path file, SavedArrays saved) {
    require(
        saved.has(VERSION_KEY),
        "%s is not a checkpoint. For a file of parameters, call loadParameters.",
        file);
    long version =
        saved.take(VERSION_KEY, Shape.of(1)).map(array -> array.toLongArray()[0]).orElse(VERSION);
    require(
        version == VERSION,
        "%s has checkpoint format %d, and this Hadron reads %d",
        file,
        version,
        VERSION);
    Optional<long[]> random = saved.take(RANDOM_KEY, Shape.of(2)).map(NDArray::toLongArray);
    List<Runnable> steps =
        parts.entrySet().stream()
            .sorted(Comparator.comparing(part -> part.getValue().needsParameters))
            .map(part -> part.getValue().prepare.apply(saved.part(part.getKey())))
            .toList();
    Mismatches.refuse(file + " does not match the checkpoint", saved.problems());
    steps.forEach(Runnable::run);
    Sharing.setRandomState(store.get(), random.orElseThrow());
  }
}
