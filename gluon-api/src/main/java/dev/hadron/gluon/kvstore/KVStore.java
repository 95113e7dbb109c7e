package dev.hadron.gluon.kvstore;

import static dev.hadron.internal.ops.Refusals.require;
import static java.util.Objects.requireNonNull;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.HadronException;
import dev.hadron.NDArray;
import dev.hadron.Scope;
import dev.hadron.gluon.internal.transport.Transport;
import dev.hadron.internal.ops.Handles;
import dev.hadron.internal.ops.Placement;
import dev.hadron.internal.ops.pointwise.Writes;
import dev.hadron.internal.ops.sparse.SparseArrays;
import dev.hadron.ops.Sparse;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sums and shares arrays, by key, among the devices of a process and the ranks of a job. Calls
 * queue engine tasks and return, unless they say that they wait. Every rank must make the same
 * calls in the same order; ranks that do not get an error. Not thread-safe.
 *
 * {@snippet :
 * try (var store = KVStore.mpi()) {
 *   trainer.setStore(store);
 *   estimator.fit(loader.shard(store), 10);
 * }
 * }
 */
public final class KVStore implements AutoCloseable {
  /**
   * One key's part of a {@link KVStore#pushPull(List)}.
   *
   * @param values of one dtype and shape, on any devices
   * @param targets likewise. They may be among the values.
   */
  public record Exchange(String key, List<NDArray> values, List<NDArray> targets) {
    /** Checks that there is a value, and that all the arrays are alike. */
    public Exchange {
      requireNonNull(key, "key");
      values = List.copyOf(values);
      targets = List.copyOf(targets);
      require(!values.isEmpty(), "KVStore: '%s' needs at least one value", key);
      requireAlike(key, values.getFirst(), values);
      requireAlike(key, values.getFirst(), targets);
    }
  }

  /** Null in a job of one rank. */
  private final @Nullable Channel channel;

  private final Map<String, NDArray> stored = new HashMap<>();
  private boolean isAlone;
  private boolean isClosed;

  private KVStore(@Nullable Channel channel) {
    this.channel = channel;
  }

  /** Returns a store for the devices of this process alone. */
  public static KVStore local() {
    return new KVStore(null);
  }

  /**
   * Joins the job that {@code mpirun} has started, which a process can do once. Without {@code
   * mpirun}, the job has one rank. It needs the artifact {@code dev.hadron:distributed}.
   *
   * @throws HadronException if that or Open MPI is missing. The message says what to install.
   */
  public static KVStore mpi() {
    Transport.Provider provider =
        ServiceLoader.load(Transport.Provider.class, KVStore.class.getClassLoader())
            .findFirst()
            .orElseThrow(
                () ->
                    new HadronException(
                        "KVStore.mpi needs the artifact dev.hadron:distributed on the class path",
                        null));
    return new KVStore(provider.open().map(Channel::new).orElse(null));
  }

  /** Returns this process's number in the job, from 0. */
  public int rank() {
    return channel == null ? 0 : channel.rank();
  }

  /** Returns how many ranks the job has. */
  public int size() {
    return channel == null ? 1 : channel.size();
  }

  /** Stores a copy of rank 0's value under a new key. */
  public void init(String key, NDArray value) {
    require(
        !stored.containsKey(requireNonNull(key, "key")),
        "KVStore: '%s' has been initialized already",
        key);
    aside(
        () -> {
          NDArray copy = Placement.on(value.context(), ofFirstRank(key, value)).snapshot();
          stored.put(key, SparseArrays.is(copy) ? copy : Writes.markAsState(copy));
        });
  }

  /**
   * Replaces what is stored by the sum of these values and the other ranks'. If one has failed, it
   * stays as it was.
   */
  public void push(String key, List<NDArray> values) {
    var _ = find(key);
    pushPull(key, values, List.of());
  }

  /** Copies what is stored to each target. */
  public void pull(String key, List<NDArray> targets) {
    NDArray value = find(key);
    requireAlike(key, value, targets);
    aside(() -> deliver(value, targets));
  }

  /**
   * Gives each target the sum of these values and the other ranks'. The key need not be stored; if
   * it is, it gets that too.
   */
  public void pushPull(String key, List<NDArray> values, List<NDArray> targets) {
    pushPull(List.of(new Exchange(key, values, targets)));
  }

  /**
   * The same for many keys, which travel in buckets. Each bucket leaves once it is ready, so put
   * the earliest values first. Sparse values travel as what they store, and it waits for those.
   */
  public void pushPull(List<Exchange> exchanges) {
    Map<Boolean, List<Exchange>> bySparsity =
        exchanges.stream()
            .map(
                each ->
                    new Exchange(
                        each.key,
                        each.values,
                        withStored(each.key, each.values.getFirst(), each.targets)))
            .collect(
                Collectors.partitioningBy(each -> each.values.stream().allMatch(SparseArrays::is)));
    aside(
        () -> {
          exchangeDense(requireNonNull(bySparsity.get(false)));
          requireNonNull(bySparsity.get(true)).forEach(this::exchangeSparse);
        });
  }

  /**
   * Returns some rows of what is stored, as a row-sparse array on the device of {@code rows}. They
   * may be in any order, and repeat.
   */
  public NDArray rowSparsePull(String key, NDArray rows) {
    NDArray value = find(key);
    return Scope.call(
        () ->
            Placement.on(
                rows.context(), Sparse.retain(value, Placement.on(value.context(), rows))));
  }

  /** Gives each target rank 0's value. The key need not be stored; if it is, it gets that too. */
  public void broadcast(String key, NDArray value, List<NDArray> targets) {
    List<NDArray> all = withStored(requireNonNull(key, "key"), value, targets);
    aside(() -> deliver(ofFirstRank(key, value), all));
  }

  /**
   * Waits, and returns a copy of each rank's value on the CPU, in the ranks' order. Their shapes
   * may differ.
   */
  public List<NDArray> gather(String key, NDArray value) {
    requireOpen();
    requireNonNull(key, "key");
    try (var _ = Autograd.pause()) {
      return Scope.call(
          () ->
              channel == null
                  ? List.of(value.to(Context.cpu()))
                  : Gathering.of(
                      channel, "'" + key + "'", value.storageType(), value.dtype(), () -> value));
    }
  }

  /**
   * Does something on rank 0 alone, such as writing a file, while the others wait. If it throws,
   * they throw too.
   */
  public void onFirstRank(Runnable action) {
    if (isAlone) {
      action.run();
      return;
    }
    requireOpen();
    RuntimeException failure = null;
    if (rank() == 0) {
      isAlone = channel != null;
      try {
        action.run();
      } catch (RuntimeException e) {
        failure = e;
      } finally {
        isAlone = false;
      }
    }
    try {
      if (channel != null) {
        channel.gather(
            "a turn of rank 0", MemorySegment.NULL, failure == null ? "" : failure.toString());
      }
    } catch (HadronException e) {
      failure = Objects.requireNonNullElse(failure, e);
    }
    if (failure != null) {
      throw failure;
    }
  }

  /** Releases what is stored, waits for the other ranks, and leaves the job. */
  @Override
  public void close() {
    if (!isClosed) {
      isClosed = true;
      stored.values().forEach(NDArray::close);
      stored.clear();
      Optional.ofNullable(channel).ifPresent(Channel::close);
    }
  }

  private NDArray find(String key) {
    requireOpen();
    NDArray value = stored.get(key);
    if (value == null) {
      throw new IllegalArgumentException("KVStore: '" + key + "' has not been initialized");
    }
    return value;
  }

  private List<NDArray> withStored(String key, NDArray model, List<NDArray> targets) {
    List<NDArray> all =
        Stream.concat(Stream.ofNullable(stored.get(key)), targets.stream()).toList();
    requireAlike(key, model, all);
    return all;
  }

  private NDArray ofFirstRank(String key, NDArray value) {
    if (channel == null) {
      return value;
    }
    return SparseArrays.is(value)
        ? gather(key, value).getFirst()
        : Buckets.broadcast(channel, new Buckets.Item(key, List.of(value)));
  }

  private void exchangeDense(List<Exchange> exchanges) {
    List<NDArray> sums =
        channel == null
            ? exchanges.stream().map(each -> sum(each.values)).toList()
            : Buckets.sum(
                channel,
                exchanges.stream()
                    .map(
                        each ->
                            new Buckets.Item(
                                each.key, each.values.stream().map(SparseArrays::dense).toList()))
                    .toList());
    IntStream.range(0, sums.size()).forEach(i -> deliver(sums.get(i), exchanges.get(i).targets));
  }

  /** Every rank adds all the ranks' parts, in one order, so they get the same bits. */
  private void exchangeSparse(Exchange exchange) {
    NDArray model = exchange.values.getFirst();
    Supplier<NDArray> own =
        () ->
            sum(
                exchange.values.stream()
                    .map(
                        each ->
                            each.storageType() == model.storageType()
                                ? each
                                : each.toStorage(model.storageType()))
                    .toList());
    deliver(
        channel == null
            ? own.get()
            : sum(
                Gathering.of(
                    channel,
                    "'" + exchange.key + "' " + model.shape(),
                    model.storageType(),
                    model.dtype(),
                    own)),
        exchange.targets);
  }

  private static NDArray sum(List<NDArray> values) {
    return values.stream()
        .reduce((total, next) -> total.add(Placement.on(total.context(), next)))
        .orElseThrow();
  }

  private static void deliver(NDArray value, List<NDArray> targets) {
    targets.stream()
        .filter(target -> !target.equals(value))
        .forEach(target -> target.assign(Placement.on(target.context(), value)));
  }

  private static void requireAlike(String key, NDArray model, List<NDArray> arrays) {
    for (NDArray array : arrays) {
      require(
          Handles.type(array).equals(Handles.type(model)),
          "KVStore: the arrays of '%s' must be alike, but there are %s and %s",
          key,
          Handles.type(model),
          Handles.type(array));
    }
  }

  private void aside(Runnable work) {
    requireOpen();
    try (var _ = Scope.open();
        var _ = Autograd.pause()) {
      work.run();
    }
  }

  private void requireOpen() {
    if (isClosed) {
      throw new IllegalStateException("the KVStore has been closed");
    }
    if (isAlone) {
      throw new IllegalStateException(
          "KVStore: every rank must make this call, so it cannot be inside onFirstRank");
    }
  }
}
