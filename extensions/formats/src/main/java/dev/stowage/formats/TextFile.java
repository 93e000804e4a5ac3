package dev.stowage.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;

/** Decodes a text file in any of the encodings that editors and spreadsheets save. */
final class TextFile {
  static final int TABLE_MB = 256;

  /** YAML and XML are read as trees, which take a hundred times their text. */
  static final int TREE_MB = 3;

  private TextFile() {}

  static String read(Path file, int mostMb, Consumer<String> warnings) {
    byte[] stored = bytes(file, mostMb);
    byte[] bytes = startsWith(stored, 0x1F, 0x8B) ? unpacked(file, stored, mostMb) : stored;
    if (startsWith(bytes, 'P', 'K', 3, 4) || startsWith(bytes, 0xD0, 0xCF, 0x11, 0xE0)) {
      throw new InputException(file, "this is a workbook or a zip archive; save the sheet as CSV");
    }

    Charset charset = charsetOf(bytes);
    String text;
    try {
      text = charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      if (!charset.equals(UTF_8) || startsWith(bytes, 0xEF, 0xBB, 0xBF)) {
        throw new InputException(
            file, "this starts as " + charset + " but is not; save it as UTF-8");
      }
      warnings.accept(file + ": this is not UTF-8, so it was read as Windows-1252");
      text = new String(bytes, Charset.forName("windows-1252"));
    }
    if (text.indexOf('\0') >= 0) {
      throw new InputException(file, "this is not a text file");
    }
    // Byte order marks also turn up inside files that were joined. Ctrl-Z ends a DOS file.
    return (text.endsWith("\u001A") ? text.substring(0, text.length() - 1) : text)
        .replace("\uFEFF", "");
  }

  private static byte[] bytes(Path file, int mostMb) {
    if (Files.isDirectory(file)) {
      throw new InputException(file, "this is a folder, not a file");
    }
    try (InputStream in = Files.newInputStream(file)) {
      // A pipe has no size, so the limit is checked both before and after reading.
      if (Files.size(file) <= mostMb << 20) {
        byte[] bytes = in.readNBytes(mostMb << 20);
        if (in.read() < 0) {
          return bytes;
        }
      }
      throw new InputException(file, "this is over the limit of " + mostMb + " MB");
    } catch (NoSuchFileException e) {
      throw new InputException(file, "no such file");
    } catch (AccessDeniedException e) {
      throw new InputException(file, "permission denied");
    } catch (IOException e) {
      throw new InputException(file, "cannot be read: " + e.getMessage());
    }
  }

  private static byte[] unpacked(Path file, byte[] gzip, int mostMb) {
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(gzip))) {
      byte[] bytes = in.readNBytes(mostMb << 20);
      if (in.read() >= 0) {
        throw new InputException(file, "unpacked, this is over the limit of " + mostMb + " MB");
      }
      return bytes;
    } catch (IOException e) {
      throw new InputException(file, "this is compressed with gzip, and is damaged or cut short");
    }
  }

  private static Charset charsetOf(byte[] bytes) {
    if (startsWith(bytes, 0xFF, 0xFE, 0, 0) || startsWith(bytes, 0, 0, 0xFE, 0xFF)) {
      return Charset.forName("UTF-32");
    }
    if (startsWith(bytes, 0xFF, 0xFE) || startsWith(bytes, 0xFE, 0xFF)) {
      return StandardCharsets.UTF_16;
    }
    if (bytes.length > 1 && (bytes[0] == 0) != (bytes[1] == 0)) {
      return bytes[0] == 0 ? StandardCharsets.UTF_16BE : StandardCharsets.UTF_16LE;
    }
    return UTF_8;
  }

  private static boolean startsWith(byte[] bytes, int... start) {
    return bytes.length >= start.length
        && IntStream.range(0, start.length).allMatch(i -> bytes[i] == (byte) start[i]);
  }
}
