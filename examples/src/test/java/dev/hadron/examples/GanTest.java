package dev.hadron.examples;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.hadron.NDArray;
import dev.hadron.NDArrays;
import dev.hadron.gluon.data.vision.Idx;
import dev.hadron.testing.Scoped;
import java.awt.image.BufferedImage;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Scoped
class GanTest {
  @TempDir Path folder;

  @Test
  void bothNetworksChangeAndAResumedRunEndsAsAnUnbrokenOne() throws IOException {
    writeTwoBatchesOfTheSample();
    Path broken = folder.resolve("broken");
    Path unbroken = folder.resolve("unbroken");

    train(broken, 1);
    Map<String, NDArray> before = NDArrays.load(broken.resolve("gan.checkpoint"));
    assertEquals(1, train(broken, 2).perEpoch("generator loss").size());
    Map<String, NDArray> after = NDArrays.load(broken.resolve("gan.checkpoint"));
    Run whole = train(unbroken, 2);

    for (String net : List.of("generator", "discriminator")) {
      List<Double> losses = whole.perEpoch(net + " loss");
      assertEquals(2, losses.stream().filter(Double::isFinite).count(), net + " " + losses);
      List<String> weights =
          before.keySet().stream().filter(name -> name.matches(net + "/.*weight")).toList();
      assertEquals(3, weights.size());
      for (String name : weights) {
        assertTrue(after.get(name).sub(before.get(name)).abs().max().item() > 0, name);
      }
    }
    for (String file : List.of("gan.checkpoint", "gan.png")) {
      assertEquals(-1, Files.mismatch(broken.resolve(file), unbroken.resolve(file)), file);
    }
    BufferedImage grid = ImageIO.read(unbroken.resolve("gan.png").toFile());
    assertEquals(List.of(224, 224), List.of(grid.getWidth(), grid.getHeight()));
  }

  private Run train(Path out, int epochs) {
    return Run.training("gan", out, "--data", folder, "--epochs", epochs, "--device", "cpu:1")
        .succeeded();
  }

  private void writeTwoBatchesOfTheSample() throws IOException {
    for (String kind : List.of("-images-idx3-ubyte", "-labels-idx1-ubyte")) {
      NDArray part =
          Idx.read(Bundled.folder("fashion-mnist-sample").resolve("t10k" + kind + ".gz"))
              .slice(0, 0, 128);
      Path file = folder.resolve("train" + kind);
      try (var idx = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
        idx.writeInt(0x800 + part.shape().rank()); // unsigned bytes
        for (int axis = 0; axis < part.shape().rank(); axis++) {
          idx.writeInt((int) part.shape().get(axis));
        }
        for (long value : part.toLongArray()) {
          idx.write((int) value);
        }
      }
      Files.copy(file, folder.resolve("t10k" + kind));
    }
  }
}
