package dev.hadron.examples;

import static java.util.Objects.requireNonNull;

import dev.hadron.Context;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.kvstore.KVStore;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.metric.Accuracy;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.gluon.optim.Decay;
import dev.hadron.gluon.train.Estimator;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Trains the network of {@link TrainFashionMnist} on all the ranks of a job. The lines with {@code
 * store} are what differs.
 */
@Command(
    name = "train-distributed",
    description =
        "Trains on Fashion-MNIST with each batch divided among the ranks of mpirun, and prints its"
            + " test accuracy.")
final class TrainDistributed extends Training {
  private static final int BATCH_SIZE = 64;

  @Option(names = "--data", paramLabel = "DIR", description = FashionMnist.HELP)
  @Nullable Path data;

  @Override
  void run(Context device) {
    FashionMnist images = data == null ? FashionMnist.sample() : FashionMnist.read(data);
    try (var store = KVStore.mpi();
        Layer net = TrainFashionMnist.network();
        var trainer = new Trainer(net.parameters(), Adam.of(2e-3));
        var train = DataLoader.of(images.train(), BATCH_SIZE).shuffle().shard(store).to(device);
        var test = DataLoader.of(images.test(), BATCH_SIZE).shard(store)) {
      store.onFirstRank(() -> print("data: %s\nranks: %d", images, store.size()));
      net.to(device);
      net.initialize(Initializer.xavier());
      net.hybridize();
      trainer.setStore(store);
      int passes = epochsOr(data == null ? 8 : 3);
      trainer.setSchedule(Decay.linear((long) passes * train.size()));
      var estimator =
          Estimator.of(net, SoftmaxCrossEntropy.of(), trainer).metric(Accuracy::of).showProgress();
      estimator.fit(train, passes);
      double accuracy = requireNonNull(estimator.evaluate(test).get("accuracy"));
      store.onFirstRank(
          () -> {
            Path model = out.resolve("fashion-mnist.params");
            net.saveParameters(model);
            print("model: %s", model);
            print("test accuracy: %.4f", accuracy);
          });
    }
  }
}
