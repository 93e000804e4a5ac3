package dev.stowage.testkit.internal.code;

import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * The words and numbers in a policy's code. A view can see that a label is read, but only the code
 * says what it is then compared with.
 *
 * @param nearby for each word, those that stand close to it, as a label's values do to its key
 * @param resources the words that may be the names of resources
 */
public record Constants(
    List<String> words,
    List<Double> numbers,
    SetMultimap<String, String> nearby,
    List<String> resources) {
  public static final Constants NONE =
      new Constants(List.of(), List.of(), ImmutableSetMultimap.of(), List.of());

  /** Anything with a space in it is taken for a message. */
  private static final Pattern WORD = Pattern.compile("[\\p{Graph}&&[^%\\\\]]{1,80}");

  private static final int NEAR = 3;
  private static final String RESOURCES = "dev/stowage/spi/Resources";

  public static Constants of(PolicyClasses classes) {
    Set<String> words = new LinkedHashSet<>();
    Set<Double> numbers = new LinkedHashSet<>();
    SetMultimap<String, String> nearby = LinkedHashMultimap.create();
    Set<String> resources = new LinkedHashSet<>();
    boolean anyResource = false;
    for (MethodNode method : classes.methods().toList()) {
      List<String> inOrder = new ArrayList<>();
      for (AbstractInsnNode instruction : method.instructions) {
        inOrder.addAll(wordsIn(instruction));
        numberIn(instruction).ifPresent(numbers::add);
        if (instruction instanceof MethodInsnNode call
            && call.owner.equals(RESOURCES)
            && call.name.matches("get|others|names")) {
          List<String> named = call.name.equals("get") ? wordsIn(call.getPrevious()) : List.of();
          resources.addAll(named);
          anyResource |= named.isEmpty();
        }
      }
      for (int i = 0; i < inOrder.size(); i++) {
        nearby.putAll(
            inOrder.get(i),
            inOrder.subList(Math.max(0, i - NEAR), Math.min(inOrder.size(), i + NEAR + 1)));
      }
      words.addAll(inOrder);
    }
    resources.addAll(anyResource ? words : List.of());
    return new Constants(List.copyOf(words), List.copyOf(numbers), nearby, List.copyOf(resources));
  }

  private static List<String> wordsIn(AbstractInsnNode instruction) {
    Stream<String> texts = Stream.empty();
    if (instruction instanceof LdcInsnNode constant && constant.cst instanceof String text) {
      texts = Stream.of(text);
    } else if (instruction instanceof InvokeDynamicInsnNode call
        && call.name.equals("makeConcatWithConstants")) {
      // A concatenation's fixed parts, between the marks for its arguments.
      texts = Stream.of(String.valueOf(call.bsmArgs[0]).split("\\p{Cntrl}", -1));
    }
    return texts.filter(WORD.asMatchPredicate()).toList();
  }

  private static OptionalDouble numberIn(AbstractInsnNode instruction) {
    if (instruction instanceof LdcInsnNode constant
        && constant.cst instanceof Number number
        && Double.isFinite(number.doubleValue())) {
      return OptionalDouble.of(number.doubleValue());
    }
    return instruction instanceof IntInsnNode small && small.getOpcode() != Opcodes.NEWARRAY
        ? OptionalDouble.of(small.operand)
        : OptionalDouble.empty();
  }
}
