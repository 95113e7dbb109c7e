package dev.hadron.examples;

import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.table.Csv;
import dev.hadron.gluon.data.table.Table;
import dev.hadron.gluon.loss.L2Loss;
import dev.hadron.gluon.metric.MeanError;
import dev.hadron.gluon.nn.Activation;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Lambda;
import dev.hadron.gluon.nn.Sequential;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.gluon.optim.Decay;
import dev.hadron.gluon.train.Epoch;
import dev.hadron.gluon.train.Estimator;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Predicts one column of a table from the others. */
@Command(
    name = "regression",
    description =
        "Trains a network to predict a column of a CSV file, for 40 epochs, and exports it.")
final class Regression extends Training {
  @Option(
      names = "--data",
      paramLabel = "FILE",
      description = "A CSV file with a header. By default, synthetic rents are written to --out.")
  @Nullable Path data;

  @Option(
      names = "--label",
      paramLabel = "COLUMN",
      description = "The column to predict (default: the last).")
  @Nullable String label;

  @Option(
      names = "--ignore",
      paramLabel = "COLUMN",
      description = "A column to leave out, such as of names or dates. It can be repeated.")
  String[] ignored = {};

  /** The scaling is part of the network, so its export takes and gives the table's own units. */
  private static Layer network(Batch rows) {
    NDArray dataMean = rows.data().mean(0);
    NDArray dataSpread = spread(rows.data());
    double labelMean = rows.label().mean().item();
    double labelSpread = spread(rows.label()).item();
    return Sequential.of(
        Lambda.of(x -> x.sub(dataMean).div(dataSpread)),
        Dense.of(64),
        Activation.relu(),
        Dense.of(32),
        Activation.relu(),
        Dense.of(1),
        Lambda.of(y -> y.mul(labelSpread).add(labelMean)));
  }

  /** Returns each column's standard deviation, or 1 if the column is constant. */
  private static NDArray spread(NDArray columns) {
    return NDArrays.where(columns.max(0).gt(columns.min(0)), columns.std(0), NDArray.scalar(1));
  }

  @Override
  void run(Context device) {
    Path file = data != null ? data : SyntheticData.flats(out);
    Table table = Csv.of(file).read().without(ignored);
    String target = label != null ? label : table.columns().getLast();
    if (table.columns().size() < 2) {
      throw new IllegalArgumentException(file + " must have a column to predict, and another");
    }
    var parts = split(table.dataset(target), file);
    print(
        "data: %s (%,d rows, %s from %s)",
        file, table.size(), target, table.without(target).columns());

    Batch rows = parts.train().get(IntStream.range(0, parts.train().size()).toArray());
    double deviation = spread(rows.label()).item();
    try (Layer net = network(rows.to(device));
        var trainer = new Trainer(net.parameters(), Adam.of(1e-2));
        var train = DataLoader.of(parts.train(), 32).shuffle();
        var validation = DataLoader.of(parts.test(), 32)) {
      net.to(device);
      net.initialize(Initializer.xavier());
      net.hybridize();
      int passes = epochsOr(40);
      trainer.setSchedule(Decay.cosine((long) passes * train.size()));
      List<Epoch> history =
          Estimator.of(net, L2Loss.of().weight(1 / (deviation * deviation)), trainer)
              .metric(() -> MeanError.rootSquared().pooled())
              .validation(validation)
              .showProgress()
              .fit(train, passes);

      Path prefix = out.resolve("regression");
      net.export(prefix, rows.data());
      print("export: %s-symbol.json", prefix);
      print(
          "validation rmse: %.4f, where %s has a deviation of %.4f",
          history.getLast().validation().get("rmse"), target, deviation);
    }
  }
}
