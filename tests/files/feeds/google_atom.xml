<?xml version="1.0" encoding="UTF-8"?>
<feed xmlns="http://www.w3.org/2005/Atom" xmlns:g="http://base.google.com/ns/1.0">
  <title>A store</title>
  <entry>
    <g:id>007</g:id>
    <id>tag:example.com,2026:1</id>
    <title>Wool Beanie</title>
    <summary>Warm &amp; soft</summary>
    <link href="https://example.com/1"/>
    <g:brand>Northfell</g:brand>
    <g:gtin>0012345678905</g:gtin>
    <g:mpn>WB-100</g:mpn>
    <g:product_type>Apparel &gt; Hats</g:product_type>
  </entry>
  <entry>
    <g:id>008</g:id>
    <title>Desk Lamp</title>
    <g:brand>Brightwick</g:brand>
    <g:mpn>DL-7</g:mpn>
  </entry>
</feed>
