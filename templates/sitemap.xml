<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
{%- for folder in folders %}
<url><loc>{{ base_url }}{{ folder }}</loc></url>
{%- endfor %}
</urlset>
