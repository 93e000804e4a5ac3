package dev.stowage.testkit.internal.code;

import dev.stowage.spi.PlacementPolicy;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Copies of a policy for which it is another time. A policy that goes by the hour, or by the age of
 * a measurement, agrees with itself for as long as a run takes.
 */
public final class ClockShift {
  private static final String CLOCK = "java/time/Clock";
  private static final String ZONE = "Ljava/time/ZoneId;";
  private static final Pattern READS_CLOCK =
      Pattern.compile(
          "java/lang/System\\.currentTimeMillis|java/time/\\w+\\.(now|system\\w*)|java/util/Date\\.<init>");

  private ClockShift() {}

  public static boolean readsClock(PolicyClasses classes) {
    return classes.calls().stream().anyMatch(READS_CLOCK.asMatchPredicate());
  }

  /** A copy whose clock now says this time, and runs on from there. */
  public static Optional<Supplier<PlacementPolicy>> copy(PolicyClasses classes, Instant now) {
    long shift = now.toEpochMilli() - System.currentTimeMillis();
    return classes.copy(
        file -> {
          ClassNode node = new ClassNode();
          new ClassReader(file).accept(node, 0);
          for (MethodNode method : node.methods) {
            for (AbstractInsnNode instruction : method.instructions.toArray()) {
              if (instruction instanceof MethodInsnNode call
                  && READS_CLOCK.matcher(call.owner + "." + call.name).matches()) {
                method.instructions.insertBefore(call, shifted(call, shift));
                method.instructions.remove(call);
              }
            }
          }
          ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
          node.accept(writer);
          return writer.toByteArray();
        });
  }

  /** What stands in for a call, and leaves the same on the stack. */
  private static InsnList shifted(MethodInsnNode call, long shift) {
    MethodNode code = new MethodNode();
    if (call.name.equals("currentTimeMillis")
        || (call.name.equals("<init>") && call.desc.equals("()V"))) {
      code.visitMethodInsn(
          Opcodes.INVOKESTATIC, "java/lang/System", "currentTimeMillis", "()J", false);
      code.visitLdcInsn(shift);
      code.visitInsn(Opcodes.LADD);
      if (call.name.equals("<init>")) {
        code.visitMethodInsn(Opcodes.INVOKESPECIAL, call.owner, call.name, "(J)V", false);
      }
    } else if (call.name.equals("now") && !call.desc.contains(CLOCK)) {
      boolean zoned = call.desc.contains(ZONE);
      code.visitMethodInsn(
          Opcodes.INVOKESTATIC,
          CLOCK,
          zoned ? "system" : "systemDefaultZone",
          "(%s)L%s;".formatted(zoned ? ZONE : "", CLOCK),
          false);
      offset(code, CLOCK, shift);
      code.visitMethodInsn(
          Opcodes.INVOKESTATIC,
          call.owner,
          "now",
          "(L%s;)L%s;".formatted(CLOCK, call.owner),
          false);
    } else {
      call.accept(code);
      if (call.owner.equals(CLOCK) || call.owner.equals("java/time/InstantSource")) {
        offset(code, call.owner, shift);
      }
    }
    return code.instructions;
  }

  private static void offset(MethodNode code, String clockType, long shift) {
    code.visitLdcInsn(shift);
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC, "java/time/Duration", "ofMillis", "(J)Ljava/time/Duration;", false);
    code.visitMethodInsn(
        Opcodes.INVOKESTATIC,
        clockType,
        "offset",
        "(L%s;Ljava/time/Duration;)L%s;".formatted(clockType, clockType),
        !clockType.equals(CLOCK));
  }
}
