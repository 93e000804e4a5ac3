<configuration>
<property><name>yarn.scheduler.capacity.root.queues</name><value>a,b</value></property>
<property><name>yarn.scheduler.capacity.root.a.capacity</name><value>40</value><final>true</final></property>
<property><name>yarn.scheduler.capacity.root.a.maximum-capacity</name><value>80</value></property>
<property><name>yarn.scheduler.capacity.root.a.queues</name><value>x,y</value></property>
<property name="yarn.scheduler.capacity.root.a.x.capacity" value="2w"/>
<property name="yarn.scheduler.capacity.root.a.y.capacity" value="1w"/>
<property name="yarn.scheduler.capacity.root.a.y.ordering-policy" value="fair"/>
<property name="yarn.scheduler.capacity.root.b.capacity" value="60"/>
<property name="yarn.scheduler.capacity.root.b.maximum-capacity" value="[memory=10240,vcores=12,yarn.io/gpu=2]"/>
<property name="yarn.scheduler.capacity.root.b.maximum-allocation-mb" value="2048"/>
<property name="yarn.scheduler.capacity.root.b.disable_preemption" value="true"/>
</configuration>
