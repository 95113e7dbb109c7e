package dev.hadron.distributed.internal;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.Autograd;
import dev.hadron.Context;
import dev.hadron.DType;
import dev.hadron.GradientMode;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.Scope;
import dev.hadron.Shape;
import dev.hadron.StorageType;
import dev.hadron.TaskFailedException;
import dev.hadron.engine.Engine;
import dev.hadron.engine.Task;
import dev.hadron.gluon.Checkpoint;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.kvstore.KVStore;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.metric.Accuracy;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Embedding;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.gluon.optim.Sgd;
import dev.hadron.gluon.train.Estimator;
import dev.hadron.gluon.train.NonFiniteLossException;
import dev.hadron.ops.Linalg;
import dev.hadron.ops.Sampling;
import dev.hadron.testing.ArrayAssertions;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What the ranks of {@link JobTest} do. It is also run alone, for what they should find. */
final class Scenarios {
  /** Batches of 10, 10 and 3 divide by neither 2 nor 4, and the last leaves a rank idle. */
  private static final int SAMPLES = 23;

  private static final int BATCH = 10;
  private static final int EPOCHS = 3;

  private final KVStore store;
  private final Path folder;

  Scenarios(KVStore store, Path folder) {
    this.store = store;
    this.folder = folder;
  }

  /** Takes a folder, and the names of some scenarios. */
  public static void main(String[] args) {
    try (var _ = Scope.open();
        var store = KVStore.mpi()) {
      var scenarios = new Scenarios(store, Path.of(args[0]));
      Stream.of(args).skip(1).forEach(scenarios::run);
    }
  }

  void run(String scenario) {
    switch (scenario) {
      case "collectives" -> collectives();
      case "failures" -> failures();
      case "steps" -> steps();
      case "sparse" -> sparse();
      case "corners" -> corners();
      case "fit" -> fit(Integer.MAX_VALUE);
      case "die" -> fit(5);
      case "differ" -> differ();
      case "leave" -> leave();
      default -> throw new IllegalArgumentException(scenario);
    }
  }

  private void collectives() {
    int ranks = store.size();
    List<NDArray> values =
        Stream.of(DType.FLOAT32, DType.FLOAT32, DType.FLOAT16, DType.INT32, DType.FLOAT64)
            .map(
                dtype ->
                    NDArray.full(
                            Shape.of(dtype == DType.FLOAT32 ? 700_000 : 3, 2),
                            store.rank() + 1,
                            dtype)
                        .transpose())
            .toList();
    store.pushPull(
        values.stream()
            .map(
                each ->
                    new KVStore.Exchange(
                        "key", List.of(each, each.to(Context.cpu(1))), List.of(each)))
            .toList());
    values.forEach(each -> assertEquals(1, each.eq(ranks * (ranks + 1L)).all().item()));

    NDArray own = NDArray.scalar(store.rank() + 7, DType.INT8);
    store.init("scalar", own);
    store.pull("scalar", List.of(own));
    assertEquals(7, own.item());

    List<NDArray> all = store.gather("ragged", NDArray.arange(store.rank()));
    IntStream.range(0, ranks)
        .forEach(rank -> ArrayAssertions.assertClose(NDArray.arange(rank), all.get(rank)));
    NDArray diagonal = Linalg.eye(2, DType.FLOAT32);
    NDArray csr = diagonal.toStorage(StorageType.CSR);
    store.pushPull("csr", List.of(csr), List.of(csr));
    ArrayAssertions.assertClose(diagonal.mul(ranks), csr);
    assertThrows(IllegalStateException.class, KVStore::mpi);
    theEarlyBucketLeavesFirst();
  }

  private void theEarlyBucketLeavesFirst() {
    List<NDArray> early = List.of(NDArray.ones(1 << 20), NDArray.zeros(1 << 20).to(Context.cpu(1)));
    List<NDArray> late = List.of(NDArray.ones(1));
    var release = new CompletableFuture<Boolean>();
    Engine.get().push(Task.of("slow gradient", release::join).writes(late.getFirst().variable()));
    store.pushPull(
        List.of(
            new KVStore.Exchange("early", early, early), new KVStore.Exchange("late", late, late)));
    assertEquals(store.size(), early.getFirst().min().item());
    release.complete(true);
    assertEquals(store.size(), late.getFirst().item());
  }

  /** What fails on one rank throws on all, changes nothing, and leaves them in step. */
  private void failures() {
    boolean isLast = store.rank() == store.size() - 1;
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(1))) {
      trainer.setStore(store);
      Consumer<Integer> step =
          label ->
              trainer.minimize(
                  Autograd.record(
                      () ->
                          SoftmaxCrossEntropy.of()
                              .apply(net.apply(NDArray.ones(1, 4)), NDArray.of(new int[] {label}))
                              .mean()));
      String message =
          assertThrows(TaskFailedException.class, () -> step.accept(isLast ? 9 : 0)).getMessage();
      assertTrue(message.contains("rank " + (store.size() - 1) + " failed"), message);
      ArrayAssertions.assertClose(NDArray.zeros(3), net.parameters().get("2.bias").data());
      step.accept(0);
      assertEquals(1, trainer.updates());
      Path blocked = folder.resolve("missing").resolve("checkpoint");
      assertTrue(
          assertThrows(
                  RuntimeException.class,
                  () -> Checkpoint.of().with("trainer", trainer).save(blocked))
              .getMessage()
              .contains(blocked.toString()));
    }
  }

  private void steps() {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(0.1).momentum(0.9));
        DataLoader loader = loader()) {
      List<Context> devices =
          store.size() == 2 ? List.of(Context.cpu(), Context.cpu(1)) : List.of(Context.cpu());
      net.to(devices);
      trainer.setStore(store);
      trainer.setMaxGradientNorm(0.5);
      for (Batch batch : loader) {
        try (var _ = Scope.open();
            var _ = Autograd.record()) {
          batch
              .split(devices)
              .forEach(
                  part ->
                      SoftmaxCrossEntropy.of()
                          .apply(net.apply(part.data()), part.label())
                          .backward());
          trainer.step(batch.size());
        }
      }
      net.saveParameters(folder.resolve("steps-" + store.rank() + ".params"));
    }
  }

  private void corners() {
    halfPrecisionKeepsItsScale();
    aRunningSumIsCountedOnce();
    aBranchOfOneRankAndValuesOfTheFirstReachAll();
    eachRankHasRandomNumbersOfItsOwnAfterARestoreToo();
    aLossThatIsNotFiniteStopsAllAlike();
  }

  private void halfPrecisionKeepsItsScale() {
    try (Layer net = Dense.of(1).noBias();
        var trainer = new Trainer(net.parameters(), Sgd.of(1))) {
      net.initialize(Initializer.zeros());
      net.cast(DType.FLOAT16);
      trainer.setStore(store);
      trainer.minimize(
          Autograd.record(() -> net.apply(NDArray.ones(Shape.of(1, 1), DType.FLOAT16)).sum()),
          70_000);
      assertEquals(-1, net.parameters().get("weight").data().item());
    }
  }

  private void aRunningSumIsCountedOnce() {
    try (Layer net = Dense.of(1).noBias();
        var trainer = new Trainer(net.parameters(), Sgd.of(1))) {
      net.initialize(Initializer.zeros());
      net.parameters().get("weight").setGradientMode(GradientMode.ADD);
      trainer.setStore(store);
      for (int step = 0; step < 2; step++) {
        Autograd.record(() -> net.apply(NDArray.ones(1, 1))).backward();
        trainer.step(1);
      }
      assertEquals(-3, net.parameters().get("weight").data().item());
    }
  }

  private void aBranchOfOneRankAndValuesOfTheFirstReachAll() {
    try (Layer loaded = Dense.of(1).noBias();
        Layer branch = Dense.of(1).noBias();
        var trainer = new Trainer(List.of(loaded, branch), Sgd.of(1))) {
      store.onFirstRank(() -> loaded.parameters().get("weight").setData(NDArray.ones(1, 1).mul(5)));
      branch.initialize(Initializer.zeros());
      trainer.setStore(store);
      Autograd.record(() -> (store.rank() == 1 ? branch : loaded).apply(NDArray.ones(1, 1)))
          .backward();
      trainer.step(1);
      assertEquals(
          5 - (store.size() - 1.0) / store.size(), loaded.parameters().get("weight").data().item());
      assertEquals(-1.0 / store.size(), branch.parameters().get("weight").data().item());
    }
  }

  private void eachRankHasRandomNumbersOfItsOwnAfterARestoreToo() {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(1))) {
      Sampling.seed(42);
      trainer.setStore(store);
      Checkpoint checkpoint = Checkpoint.of().with("trainer", trainer);
      Path file = folder.resolve("random.checkpoint");
      store.onFirstRank(
          () -> {
            checkpoint.save(file);
            assertThrows(IllegalStateException.class, () -> checkpoint.restore(file));
          });
      NDArray drawn = Sampling.uniform(0, 1, Shape.of());
      assertEquals(
          store.size(),
          store.gather("drawn", drawn).stream().map(NDArray::item).distinct().count());
      checkpoint.restore(file);
      assertEquals(drawn.item(), Sampling.uniform(0, 1, Shape.of()).item());
    }
  }

  private void aLossThatIsNotFiniteStopsAllAlike() {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(1));
        DataLoader loader = loader()) {
      var estimator =
          Estimator.of(
              net,
              batch -> net.apply(batch.data()).mul(store.rank() == 1 ? Double.NaN : 1),
              SoftmaxCrossEntropy.of(),
              trainer);
      assertThrows(IllegalArgumentException.class, () -> estimator.fit(loader, 1));
      trainer.setStore(store);
      assertThrows(NonFiniteLossException.class, () -> estimator.fit(loader, 1));
    }
  }

  /** Lazy updates must touch the rows that any rank has used, and no others. */
  private void sparse() {
    Sampling.seed(store.rank());
    try (var table = Embedding.of(50, 3).sparseGradient();
        var trainer = new Trainer(table.parameters(), Adam.of(0.1));
        DataLoader loader = loader()) {
      List<Context> devices =
          store.size() == 2 ? List.of(Context.cpu(), Context.cpu(1)) : List.of(Context.cpu());
      table.to(devices);
      table.initialize(Initializer.normal(1));
      trainer.setStore(store);
      NDArray bad = NDArray.of(new int[] {store.rank() == store.size() - 1 ? 50 : 0});
      assertThrows(
          TaskFailedException.class,
          () -> trainer.minimize(Autograd.record(() -> table.apply(bad).sum())));
      for (Batch batch : loader) {
        try (var _ = Scope.open();
            var _ = Autograd.record()) {
          batch
              .split(devices)
              .forEach(part -> table.apply(part.data().abs().mul(40).floor()).sin().backward());
          trainer.step(batch.size());
        }
      }
      assertEquals(StorageType.ROW_SPARSE, table.weight().grad().storageType());
      table.saveParameters(folder.resolve("sparse-" + store.rank() + ".params"));
    }
  }

  /**
   * The last rank dies after so many updates. Only rank 0 has the checkpoints' folder, as on
   * separate machines.
   */
  private void fit(int updatesToLive) {
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Adam.of(0.05));
        DataLoader loader = loader();
        DataLoader validation = loader()) {
      net.hybridize();
      trainer.setStore(store);
      Function<Batch, NDArray> predict =
          batch -> {
            if (trainer.updates() == updatesToLive && store.rank() == store.size() - 1) {
              assertDoesNotThrow(
                  () ->
                      new ProcessBuilder("sh", "-c", "kill -KILL " + ProcessHandle.current().pid())
                          .start()
                          .waitFor());
            }
            return net.apply(batch.data());
          };
      var estimator =
          Estimator.of(net, predict, SoftmaxCrossEntropy.of(), trainer)
              .metric(Accuracy::of)
              .validation(validation)
              .checkpoints(folder.resolve("checkpoints-" + store.rank()), 1)
              .showProgress();
      estimator.fit(loader, EPOCHS);
      var results = new LinkedHashMap<String, NDArray>();
      net.parameters().forEach((name, parameter) -> results.put(name, parameter.data()));
      estimator
          .evaluate(validation)
          .forEach(
              (name, value) -> results.put(name, NDArray.of(new float[] {value.floatValue()})));
      NDArrays.save(folder.resolve("fit-" + store.rank() + ".params"), results);
    }
  }

  /** The shapes are deferred, so the difference shows only in the first step. */
  private void differ() {
    int features = 4 + store.rank();
    try (Layer net = network();
        var trainer = new Trainer(net.parameters(), Sgd.of(1))) {
      trainer.setStore(store);
      trainer.minimize(Autograd.record(() -> net.apply(NDArray.ones(1, features)).sum()));
    }
  }

  private void leave() {
    if (store.rank() == 1) {
      throw new IllegalStateException("a bug on one rank");
    }
    steps();
  }

  /** Each rank draws other weights. */
  private Layer network() {
    Sampling.seed(store.rank());
    Layer net = Sequential.of(Dense.of(5), Activation.relu(), Dense.of(3));
    net.initialize(Initializer.xavier());
    return net;
  }

  private DataLoader loader() {
    NDArray data = NDArray.arange(SAMPLES * 4).asType(DType.FLOAT32).sin().reshape(SAMPLES, 4);
    return DataLoader.of(Dataset.of(data, NDArray.arange(SAMPLES).mod(3)), BATCH)
        .shuffle()
        .seed(store.rank())
        .shard(store);
  }
}
