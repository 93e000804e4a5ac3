<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.stowage</groupId>
    <artifactId>stowage-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>stowage-benchmarks</artifactId>
  <description>JMH benchmarks. Fenzo is built only with -Ppeers, YARN with -Pyarn, and Timefold and CP-SAT with -Psolvers.</description>

  <dependencies>
    <dependency>
      <groupId>dev.stowage</groupId>
      <artifactId>stowage-store</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.guava</groupId>
      <artifactId>guava</artifactId>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jmh</groupId>
      <artifactId>jmh-core</artifactId>
      <version>${jmh.version}</version>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <annotationProcessorPaths combine.children="append">
            <path>
              <groupId>org.openjdk.jmh</groupId>
              <artifactId>jmh-generator-annprocess</artifactId>
              <version>${jmh.version}</version>
            </path>
          </annotationProcessorPaths>
          <excludes>
            <exclude>${benchmarks.fenzo.skipped}</exclude>
            <exclude>${benchmarks.yarn.skipped}</exclude>
            <exclude>${benchmarks.timefold.skipped}</exclude>
            <exclude>${benchmarks.cpsat.skipped}</exclude>
          </excludes>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/benchmarks.jar</outputFile>
              <transformers combine.children="append">
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>org.openjdk.jmh.Main</mainClass>
                  <manifestEntries>
                    <Implementation-Version>${project.version}</Implementation-Version>
                  </manifestEntries>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <stowage.application>true</stowage.application>
    <jmh.version>1.37</jmh.version>
    <benchmarks.fenzo.skipped>**/Fenzo*.java</benchmarks.fenzo.skipped>
    <benchmarks.yarn.skipped>**/Yarn*.java</benchmarks.yarn.skipped>
    <benchmarks.timefold.skipped>**/Timefold*.java</benchmarks.timefold.skipped>
    <benchmarks.cpsat.skipped>**/CpSat*.java</benchmarks.cpsat.skipped>
  </properties>

  <profiles>
    <profile>
      <id>peers</id>
      <properties>
        <benchmarks.fenzo.skipped>none</benchmarks.fenzo.skipped>
      </properties>
      <dependencies>
        <dependency>
          <groupId>com.netflix.fenzo</groupId>
          <artifactId>fenzo-core</artifactId>
          <version>1.0.1</version>
        </dependency>
        <!-- Fenzo's interfaces name these two, but it declares them for run time only. -->
        <dependency>
          <groupId>com.fasterxml.jackson.core</groupId>
          <artifactId>jackson-annotations</artifactId>
        </dependency>
        <dependency>
          <groupId>org.apache.mesos</groupId>
          <artifactId>mesos</artifactId>
          <version>0.21.0</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>solvers</id>
      <properties>
        <benchmarks.timefold.skipped>none</benchmarks.timefold.skipped>
        <benchmarks.cpsat.skipped>none</benchmarks.cpsat.skipped>
      </properties>
      <dependencies>
        <dependency>
          <groupId>ai.timefold.solver</groupId>
          <artifactId>timefold-solver-core</artifactId>
          <version>1.32.0</version>
        </dependency>
        <dependency>
          <groupId>com.google.ortools</groupId>
          <artifactId>ortools-java</artifactId>
          <version>9.15.6755</version>
        </dependency>
      </dependencies>
    </profile>
    <!-- Apart from Fenzo, since each brings its own Jackson 2. -->
    <profile>
      <id>yarn</id>
      <properties>
        <benchmarks.yarn.skipped>none</benchmarks.yarn.skipped>
        <hadoop.version>3.5.0</hadoop.version>
      </properties>
      <dependencies>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-yarn-server-resourcemanager</artifactId>
          <version>${hadoop.version}</version>
        </dependency>
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-common</artifactId>
          <version>${hadoop.version}</version>
        </dependency>
        <!-- For MockNodes. -->
        <dependency>
          <groupId>org.apache.hadoop</groupId>
          <artifactId>hadoop-yarn-server-resourcemanager</artifactId>
          <version>${hadoop.version}</version>
          <classifier>tests</classifier>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
