package dev.hadron.examples.serving;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Serves a classifier until the process is told to end, or the thread is interrupted. */
@Command(
    name = "serve",
    sortOptions = false,
    abbreviateSynopsis = true,
    description = {
      "Classifies images that are POSTed to http://127.0.0.1:PORT/predict, and answers in JSON.",
      ModelOptions.HELP
    })
public final class Serve implements Callable<Integer> {
  private static final int MAX_PORT = 65_535;

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port, or 0 for any that is free (default: 8080).")
  int port = 8080;

  @Option(
      names = "--max-bytes",
      paramLabel = "N",
      description = "The largest body (default: ${DEFAULT-VALUE}).")
  int maxBytes = 32 << 20;

  @Option(
      names = "--max-pixels",
      paramLabel = "N",
      description = "The most pixels in an image (default: ${DEFAULT-VALUE}).")
  int maxPixels = 64_000_000;

  @Mixin ModelOptions model = new ModelOptions();

  @Spec @Nullable CommandSpec command;

  Serve() {}

  @Override
  public Integer call() {
    if (port < 0 || port > MAX_PORT) {
      throw new IllegalArgumentException(
          "--port must be from 0 to " + MAX_PORT + ", but it is " + port);
    }
    if (maxBytes < 1 || maxPixels < 1) {
      throw new IllegalArgumentException("--max-bytes and --max-pixels must be at least 1");
    }
    CommandLine console = requireNonNull(command).commandLine();
    try (var stop = new StopSignal();
        Classifier classifier = model.open(console.getErr());
        var server =
            new LoopbackServer(
                port, new PredictHandler(classifier, maxBytes, maxPixels, console.getErr()))) {
      String url = server.url() + PredictHandler.PATH;
      console.getOut().println("listening on " + url);
      console.getErr().println("try: curl --data-binary @IMAGE " + url + "    (Ctrl-C stops)");
      stop.await();
    }
    return 0;
  }
}
