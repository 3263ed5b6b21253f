<?xml version="1.0" encoding="UTF-8"?>
<rss version="2.0" xmlns:g="http://base.google.com/ns/1.0">
  <channel>
    <title>A store</title>
    <item>
      <g:id>007</g:id>
      <title>Wool Beanie</title>
      <description><![CDATA[<p>Warm &amp; soft</p>]]></description>
      <g:brand>Northfell</g:brand>
      <g:gtin>0012345678905</g:gtin>
      <g:mpn>WB-100</g:mpn>
      <g:google_product_category>Apparel &gt; Hats</g:google_product_category>
      <g:shipping><g:country>US</g:country><g:price>4 USD</g:price></g:shipping>
    </item>
    <item>
      <g:id>008</g:id>
      <g:title>Desk Lamp</g:title>
      <g:brand>Brightwick</g:brand>
      <g:mpn>DL-7</g:mpn>
      <g:google_product_category>594</g:google_product_category>
    </item>
  </channel>
</rss>
