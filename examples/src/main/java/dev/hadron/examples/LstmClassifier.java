package dev.hadron.examples;

import dev.hadron.Context;
import dev.hadron.NDArray;
import dev.hadron.gluon.Block;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.Batch;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.Dataset;
import dev.hadron.gluon.data.Sample;
import dev.hadron.gluon.data.table.Csv;
import dev.hadron.gluon.data.table.Table;
import dev.hadron.gluon.data.text.Vocabulary;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.metric.Accuracy;
import dev.hadron.gluon.nn.Dense;
import dev.hadron.gluon.nn.Embedding;
import dev.hadron.gluon.optim.Adam;
import dev.hadron.gluon.rnn.Lstm;
import dev.hadron.gluon.rnn.SequenceLayout;
import dev.hadron.gluon.rnn.Stateful;
import dev.hadron.gluon.train.Estimator;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Classifies sentences of different lengths, from an LSTM's state after their last word. */
@Command(name = "lstm", description = "Trains an LSTM to classify sentences, for 4 epochs.")
final class LstmClassifier extends Training {
  @Option(
      names = "--data",
      paramLabel = "FILE",
      description =
          "A CSV file with the columns text and label. By default, synthetic reviews are written to"
              + " --out.")
  @Nullable Path data;

  /** Padded words (batch, time), and how many of each row's are real. */
  record Sentences(NDArray words, NDArray lengths) {
    static Sentences of(Batch batch) {
      return new Sentences(batch.data(), batch.lengths(0));
    }
  }

  private static final class Network extends Block<Sentences, NDArray> {
    private final Embedding embedding;
    private final Lstm lstm;
    private final Dense output;

    Network(int words, int classes) {
      embedding = child("embedding", Embedding.of(words, 32));
      lstm = child("lstm", Lstm.of(64).layout(SequenceLayout.NTC));
      output = child("output", Dense.of(classes));
    }

    @Override
    protected NDArray forward(Sentences input) {
      Stateful end = lstm.unroll(embedding.apply(input.words()), List.of(), input.lengths());
      NDArray hidden = end.states().getFirst(); // (layers, batch, size)
      return output.apply(hidden.get(0));
    }
  }

  @Override
  void run(Context device) {
    Path file = data != null ? data : SyntheticData.reviews(out);
    Table table = Csv.of(file).read();
    List<String> texts = table.text("text");
    List<String> labels = table.text("label");
    List<String> classes = table.classes("label");
    var words = Vocabulary.words(String.join(" ", texts), 2).unknown("<unk>");
    print(
        "data: %s (%,d sentences, %,d words, classes %s)",
        file, table.size(), words.size(), classes);

    IntFunction<Sample> sentence =
        i -> Sample.of(NDArray.of(words.encode(texts.get(i))), classes.indexOf(labels.get(i)));
    // Each new length is compiled, so pad to a multiple of 8.
    var parts = split(Dataset.of(table.size(), sentence).padded(0, 0, 8), file);
    try (var net = new Network(words.size(), classes.size());
        var trainer = new Trainer(net.parameters(), Adam.of(1e-2));
        var train = DataLoader.of(parts.train(), 32).shuffle();
        var validation = DataLoader.of(parts.test(), 32)) {
      net.to(device);
      net.initialize(Initializer.xavier());
      net.hybridize();
      trainer.setMaxGradientNorm(1);
      Estimator.of(net, batch -> net.apply(Sentences.of(batch)), SoftmaxCrossEntropy.of(), trainer)
          .metric(Accuracy::of)
          .validation(validation)
          .showProgress()
          .fit(train, epochsOr(4));

      Path model = out.resolve("lstm.params");
      net.saveParameters(model);
      words.save(out.resolve("lstm-vocabulary.json"));
      print("model: %s", model);
    }
  }
}
