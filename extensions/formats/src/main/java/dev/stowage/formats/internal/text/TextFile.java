package dev.stowage.formats.internal.text;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import dev.stowage.formats.InputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** Reads a text file, which may be gzipped, within a limit on its size. */
public final class TextFile {
  public static final int TABLE_MB = 256;

  /** YAML and XML are read as trees, which take a hundred times their text. */
  public static final int TREE_MB = 3;

  private static final Charset WINDOWS = Charset.forName("windows-1252");

  private TextFile() {}

  public static String read(Path file, int mostMb, Consumer<String> warnings) {
    if (Files.isDirectory(file)) {
      throw new InputException(file, "this is a folder, not a file");
    }
    try {
      byte[] bytes = bytes(file, Files.newInputStream(file), mostMb, "this");
      if (bytes.length > 1 && bytes[0] == 0x1F && bytes[1] == (byte) 0x8B) {
        bytes = unpacked(file, bytes, mostMb);
      }
      Charset charset = charset(bytes);
      String text =
          charset.equals(WINDOWS)
              ? new String(bytes, charset)
              : charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      if (text.indexOf('\0') >= 0) {
        throw new CharacterCodingException();
      }
      if (charset.equals(WINDOWS)) {
        warnings.accept(file + ": this is not UTF-8, so it was read as Windows-1252");
      }
      // Byte order marks also turn up inside files that were joined. Ctrl-Z ends a DOS file.
      return (text.endsWith("\u001A") ? text.substring(0, text.length() - 1) : text)
          .replace("\uFEFF", "");
    } catch (CharacterCodingException e) {
      throw new InputException(
          file,
          "this is not a text file, or is damaged; save it as UTF-8, or for a workbook save the sheet as CSV");
    } catch (NoSuchFileException e) {
      throw new InputException(file, "no such file");
    } catch (AccessDeniedException e) {
      throw new InputException(file, "permission denied");
    } catch (IOException e) {
      throw new InputException(file, "cannot be read: " + e.getMessage());
    }
  }

  private static byte[] bytes(Path file, InputStream in, int mostMb, String what)
      throws IOException {
    try (in) {
      byte[] bytes = in.readNBytes(mostMb << 20);
      if (in.read() >= 0) {
        throw new InputException(file, what + " is over the limit of " + mostMb + " MB");
      }
      return bytes;
    }
  }

  private static byte[] unpacked(Path file, byte[] gzip, int mostMb) {
    try {
      return bytes(
          file, new GZIPInputStream(new ByteArrayInputStream(gzip)), mostMb, "unpacked, this");
    } catch (IOException e) {
      throw new InputException(file, "this is compressed with gzip, and is damaged or cut short");
    }
  }

  private static Charset charset(byte[] bytes) throws IOException {
    String marked =
        BOMInputStream.builder()
            .setByteArray(bytes)
            .setByteOrderMarks(
                ByteOrderMark.UTF_8,
                ByteOrderMark.UTF_16LE,
                ByteOrderMark.UTF_16BE,
                ByteOrderMark.UTF_32LE,
                ByteOrderMark.UTF_32BE)
            .get()
            .getBOMCharsetName();
    if (marked != null) {
      return Charset.forName(marked);
    }
    // The manual promises these two as well, which have no mark.
    if (bytes.length > 1 && (bytes[0] == 0) != (bytes[1] == 0)) {
      return bytes[0] == 0 ? UTF_16BE : UTF_16LE;
    }
    return Utf8.isWellFormed(bytes) ? UTF_8 : WINDOWS;
  }
}
