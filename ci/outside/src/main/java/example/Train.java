package example;

import dev.hadron.NDArray;
import dev.hadron.Shape;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Layer;
import dev.hadron.gluon.Parameter;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.table.Csv;
import dev.hadron.gluon.data.table.Table;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.metric.Accuracy;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.gluon.train.Estimator;
import dev.hadron.ops.Sampling;
import java.nio.file.Path;

/** Trains a block of its own on a CSV file, and goes on from the checkpoint of an earlier run. */
final class Train {
  private Train() {}

  private static final class Gated extends Layer {
    private static final int WIDTH = 128;

    private final Dense embed = child("embed", Dense.of(WIDTH));
    private final Dense gate = child("gate", Dense.of(WIDTH));
    private final Parameter scale =
        parameter("scale", Parameter.of(Initializer.constant(1), Parameter.DEFERRED));
    private final Dense head;

    Gated(int classes) {
      head = child("head", Dense.of(classes));
    }

    @Override
    protected NDArray forward(NDArray x) {
      NDArray hidden = embed.apply(x).relu();
      return head.apply(hidden.mul(gate.apply(hidden).sigmoid()).mul(scale.data(Shape.of(WIDTH))));
    }
  }

  static void run(Path csv, Path folder, int epochs) {
    Table table = Csv.of(csv).read();
    var classes = table.classes("ring");
    var parts = table.dataset("ring", classes).split(0.2, 42);

    Sampling.seed(1);
    try (var net = new Gated(classes.size());
        var training = DataLoader.of(parts.train(), 64).shuffle();
        var test = DataLoader.of(parts.test(), 64);
        var trainer = new Trainer(net.parameters(), Adam.of(1e-2))) {
      net.initialize(Initializer.xavier());
      net.hybridize();
      var estimator =
          Estimator.of(net, SoftmaxCrossEntropy.of(), trainer)
              .metric(Accuracy::of)
              .checkpoints(folder)
              .afterEpoch(epoch -> System.out.println("trained epoch " + epoch.number()));
      estimator.fit(training, epochs);
      net.saveParameters(folder.resolve("final.params"));

      double accuracy = estimator.evaluate(test).get("accuracy");
      if (!(accuracy > 0.9)) {
        throw new IllegalStateException("the test accuracy is only " + accuracy);
      }
    }
  }
}
