package dev.hadron.examples;

import dev.hadron.Context;
import dev.hadron.gluon.Initializer;
import dev.hadron.gluon.Trainer;
import dev.hadron.gluon.data.DataLoader;
import dev.hadron.gluon.data.text.NextTokens;
import dev.hadron.gluon.data.text.Vocabulary;
import dev.hadron.gluon.loss.SoftmaxCrossEntropy;
import dev.hadron.gluon.optim.AdamW;
import dev.hadron.gluon.optim.Decay;
import dev.hadron.gluon.train.Estimator;
import dev.hadron.ops.Sampling;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Trains a {@link CharacterTransformer} to continue a text, and then lets it write. */
@Command(
    name = "gpt",
    description = "Trains a character-level transformer, for 10 epochs, and generates text.")
final class Gpt extends Training {
  private static final int WINDOW = CharacterTransformer.CONTEXT;
  private static final int LEAST_CHARACTERS = 10 * WINDOW + 1;
  private static final int GENERATED = 400;
  private static final double TEMPERATURE = 0.7;

  @Option(
      names = "--data",
      paramLabel = "FILE",
      description = "A UTF-8 text. By default, synthetic stories are written to --out.")
  @Nullable Path data;

  @Option(
      names = "--prompt",
      paramLabel = "TEXT",
      description = "What to continue (default: the text's first character).")
  String prompt = "";

  @Override
  void run(Context device) {
    Path file = data != null ? data : SyntheticData.stories(out);
    String text = read(file);
    var characters = Vocabulary.characters(text);
    int[] tokens = characters.encode(text);
    if (tokens.length < LEAST_CHARACTERS) {
      throw new IllegalArgumentException(
          file
              + " must have at least "
              + LEAST_CHARACTERS
              + " characters, but it has "
              + tokens.length);
    }
    if (!prompt.codePoints().allMatch(character -> text.indexOf(character) >= 0)) {
      throw new IllegalArgumentException("--prompt has a character that is not in " + file);
    }
    int[] opening = prompt.isEmpty() ? new int[] {tokens[0]} : characters.encode(prompt);
    print("data: %s (%,d characters, %d different)", file, tokens.length, characters.size());

    var parts = NextTokens.of(tokens, WINDOW).split(0.1, seed);
    try (var net = new CharacterTransformer(characters.size());
        var trainer = new Trainer(net.parameters(), AdamW.of(5e-3));
        var train = DataLoader.of(parts.train(), 16).shuffle();
        var validation = DataLoader.of(parts.test(), 16)) {
      net.to(device);
      net.initialize(Initializer.xavier());
      net.hybridize();
      int passes = epochsOr(10);
      long updates = (long) passes * train.size();
      trainer.setSchedule(Decay.cosine(updates).warmUp(updates / 20));
      trainer.setMaxGradientNorm(1);
      Estimator.of(net, batch -> net.scores(batch.data()), SoftmaxCrossEntropy.of(), trainer)
          .validation(validation)
          .showProgress()
          .fit(train, passes);

      net.saveParameters(out.resolve("gpt.params"));
      characters.save(out.resolve("gpt-vocabulary.json"));
      int[] written =
          net.generate(
              opening,
              GENERATED,
              scores -> Sampling.multinomial(scores.div(TEMPERATURE).softmax(0), 1));
      print("sample:%n%s", characters.decode(written));
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(
          "cannot read " + file + (Files.isRegularFile(file) ? " as UTF-8 text" : ": no such file"),
          e);
    }
  }
}
