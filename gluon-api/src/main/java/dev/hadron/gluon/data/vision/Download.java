package dev.hadron.gluon.data.vision;

import dev.hadron.internal.base.AtomicFile;
import dev.hadron.internal.base.FileErrors;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLConnection;
import java.net.UnknownHostException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;

/** A file that is fetched once. Only a file with the right checksum ever gets its name. */
record Download(String name, String sha1) {
  private static final int TIMEOUT_MILLIS = 60_000;

  /** Several times the largest dataset, so that a wrong address cannot fill the disk. */
  private static final long MAX_BYTES = 1L << 30;

  /** Returns the file in {@code folder}, after fetching it if it is missing or damaged. */
  Path fetch(URI source, Path folder, NamedDataset.Progress progress) {
    Path file = folder.resolve(name);
    try {
      if (!isIntact(file)) {
        Files.createDirectories(folder);
        try (var draft = new AtomicFile(file)) {
          copy(source.resolve(name), Channels.newOutputStream(draft.channel()), progress);
          draft.commit();
        }
      }
      return file;
    } catch (IOException e) {
      throw FileErrors.cannot("download", source.resolve(name) + " to " + file, e);
    }
  }

  private boolean isIntact(Path file) throws IOException {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try (InputStream in = Files.newInputStream(file)) {
      return DigestUtils.sha1Hex(in).equals(sha1);
    }
  }

  /** Unlike {@code HttpClient}, a {@code URLConnection} gives up on a body that stalls. */
  private void copy(URI address, OutputStream out, NamedDataset.Progress progress)
      throws IOException {
    URLConnection connection = address.toURL().openConnection();
    connection.setConnectTimeout(TIMEOUT_MILLIS);
    connection.setReadTimeout(TIMEOUT_MILLIS);
    MessageDigest digest = DigestUtils.getSha1Digest();
    try (InputStream in = open(connection)) {
      long total = connection.getContentLengthLong();
      long done = 0;
      byte[] piece = new byte[1 << 16];
      for (int count = in.read(piece); count >= 0; count = in.read(piece)) {
        done += count;
        if (done > MAX_BYTES) {
          throw new IOException("it is far larger than the dataset");
        }
        digest.update(piece, 0, count);
        out.write(piece, 0, count);
        progress.update(name, done, total);
      }
      if (done < total) {
        throw new IOException("it ended after " + done + " of " + total + " bytes");
      }
    }
    String actual = HexFormat.of().formatHex(digest.digest());
    if (!actual.equals(sha1)) {
      throw new IOException("its SHA-1 checksum is " + actual + ", but should be " + sha1);
    }
  }

  private static InputStream open(URLConnection connection) throws IOException {
    try {
      if (connection instanceof HttpURLConnection http
          && http.getResponseCode() != HttpURLConnection.HTTP_OK) {
        int status = http.getResponseCode();
        http.disconnect();
        throw new IOException("the server answered with status " + status);
      }
      return connection.getInputStream();
    } catch (UnknownHostException e) {
      throw new IOException(
          "the host is unknown. Without a network, put the file there yourself.", e);
    }
  }
}
