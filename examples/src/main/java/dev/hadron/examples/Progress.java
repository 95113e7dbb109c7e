package dev.hadron.examples;

import java.io.Console;
import java.io.PrintWriter;
import java.util.Locale;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/**
 * Shows one epoch's progress and mean loss: as a bar on a terminal, and otherwise as plain lines.
 */
final class Progress implements AutoCloseable {
  private static final int STEPS_PER_LINE = 250;

  private final String title;
  private final int steps;
  private final PrintWriter console;
  private final @Nullable ProgressBar bar;
  private final long start = System.nanoTime();
  private int done;
  private double lossSum;

  @SuppressWarnings("SystemConsoleNull") // from JDK 25 on, it can be null again
  Progress(String title, int steps, PrintWriter console) {
    this.title = title;
    this.steps = steps;
    this.console = console;
    Console terminal = System.console();
    bar =
        terminal == null || !terminal.isTerminal()
            ? null
            : new ProgressBarBuilder()
                .setTaskName(title)
                .setInitialMax(steps)
                .setStyle(ProgressBarStyle.ASCII)
                .setUpdateIntervalMillis(200)
                .build();
  }

  void step(double loss) {
    done++;
    lossSum += loss;
    if (bar != null) {
      bar.step().setExtraMessage(meanLoss());
    } else if (done % STEPS_PER_LINE == 0 || done == steps) {
      console.printf(
          Locale.ROOT,
          "%s: batch %d/%d, %s, %.1f s%n",
          title,
          done,
          steps,
          meanLoss(),
          (double) (System.nanoTime() - start) / 1e9);
    }
  }

  private String meanLoss() {
    return String.format(Locale.ROOT, "loss %.4f", lossSum / done);
  }

  @Override
  public void close() {
    if (bar != null) {
      bar.close();
    }
  }
}
