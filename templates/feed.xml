<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<title>{{ title }}</title>
<id>{{ base_url }}</id>
<link href="{{ base_url }}"/>
<link rel="self" href="{{ base_url }}feed.xml"/>
<author><name>{{ title }}</name></author>
<updated>{{ updated }}</updated>
{%- for entry in entries %}
<entry>
<title>{{ entry.title }}</title>
<id>{{ base_url }}runs/{{ entry.slug }}/</id>
<link href="{{ base_url }}runs/{{ entry.slug }}/"/>
<updated>{{ entry.updated }}</updated>
<summary>{{ entry.summary }}</summary>
</entry>
{%- endfor %}
</feed>
