# Untested: the project's CI has no container engine. From the top folder, after "mvn package":
#   docker build -f extensions/kubernetes/deploy/Dockerfile -t registry.example/stowage:0.1.0 extensions/cli/target
FROM eclipse-temurin:17-jre
COPY stowage.jar /opt/stowage/stowage.jar
USER 65532:65532
# The API server sets the pace, so the optimising compiler would only delay the first binds.
ENTRYPOINT ["java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:MetaspaceSize=128m", \
  "-XX:InitialRAMPercentage=70", "-XX:MaxRAMPercentage=70", "-XX:+ExitOnOutOfMemoryError", "-XX:-UsePerfData", "-jar", "/opt/stowage/stowage.jar"]
