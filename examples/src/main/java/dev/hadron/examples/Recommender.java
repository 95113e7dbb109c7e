package dev.hadron.examples;

import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.gluon.Block;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.data.table.Csv;
import dev.hadron.gluon.data.table.Table;
import dev.hadron.gluon.loss.L2Loss;
import dev.hadron.gluon.metric.MeanError;
import dev.hadron.gluon.nn.Embedding;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.gluon.optim.Decay;
import dev.hadron.gluon.train.Epoch;
import dev.hadron.gluon.train.Estimator;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Factorizes a table of ratings. A step reads and writes only the rows of its users and items. */
@Command(
    name = "recommender",
    description = "Trains a matrix factorization with sparse embeddings, for 10 epochs.")
final class Recommender extends Training {
  private static final int FACTORS = 8;
  private static final int SUGGESTIONS = 3;

  @Option(
      names = "--data",
      paramLabel = "FILE",
      description =
          "A CSV file with the columns user, item and rating. By default, synthetic ratings are"
              + " written to --out.")
  @Nullable Path data;

  /** Users, and an item for each. */
  record Pairs(NDArray users, NDArray items) {}

  private static final class Factorization extends Block<Pairs, NDArray> {
    private final Embedding userFactors;
    private final Embedding itemFactors;
    private final Embedding userBias;
    private final Embedding itemBias;
    private final Parameter mean;

    Factorization(int users, int items, double meanRating) {
      userFactors = child("user_factors", Embedding.of(users, FACTORS).sparseGradient());
      itemFactors = child("item_factors", Embedding.of(items, FACTORS).sparseGradient());
      userBias = child("user_bias", Embedding.of(users, 1).sparseGradient());
      itemBias = child("item_bias", Embedding.of(items, 1).sparseGradient());
      mean = parameter("mean", Parameter.state(Initializer.constant(meanRating), 1));
    }

    @Override
    protected NDArray forward(Pairs pairs) {
      NDArray match =
          userFactors.apply(pairs.users()).mul(itemFactors.apply(pairs.items())).sum(-1);
      NDArray bias = userBias.apply(pairs.users()).add(itemBias.apply(pairs.items())).squeeze(-1);
      return match.add(bias).add(mean.data());
    }
  }

  @Override
  void run(Context device) {
    Path file = data != null ? data : SyntheticData.ratings(out);
    Table table = Csv.of(file).read();
    List<String> users = table.classes("user");
    List<String> items = table.classes("item");
    NDArray ratings = table.numbers("rating").squeeze(1);
    var parts =
        split(Dataset.of(table.labels("user", users), table.labels("item", items), ratings), file);
    print(
        "data: %s (%,d ratings, %,d users, %,d items)",
        file, table.size(), users.size(), items.size());

    double mean =
        parts.train().get(IntStream.range(0, parts.train().size()).toArray()).label().mean().item();
    try (var net = new Factorization(users.size(), items.size(), mean);
        var trainer = new Trainer(net.parameters(), Adam.of(0.03).weightDecay(1e-4));
        var train = DataLoader.of(parts.train(), 256).shuffle();
        var validation = DataLoader.of(parts.test(), 256)) {
      net.to(device);
      net.initialize(Initializer.normal(0.1));
      net.hybridize();
      int passes = epochsOr(10);
      trainer.setSchedule(Decay.cosine((long) passes * train.size()));
      List<Epoch> history =
          Estimator.of(
                  net,
                  batch -> net.apply(new Pairs(batch.get(0), batch.get(1))),
                  L2Loss.of(),
                  trainer)
              .metric(() -> MeanError.rootSquared().pooled())
              .validation(validation)
              .showProgress()
              .fit(train, passes);

      Path model = out.resolve("recommender.params");
      net.saveParameters(model);
      print("model: %s", model);
      print("best items for %s: %s", users.getFirst(), favourites(net, 0, items));
      print(
          "validation rmse: %.4f, where the ratings have a deviation of %.4f",
          history.getLast().validation().get("rmse"), ratings.std().item());
    }
  }

  private static List<String> favourites(Factorization net, int user, List<String> items) {
    NDArray all = NDArray.arange(items.size()).to(net.context());
    NDArray scores = net.apply(new Pairs(all.zerosLike().add(user), all));
    return Arrays.stream(scores.argTopK(Math.min(SUGGESTIONS, items.size()), 0).toLongArray())
        .mapToObj(item -> items.get((int) item))
        .toList();
  }
}
