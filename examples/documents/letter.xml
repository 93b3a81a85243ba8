<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>'n Brief</title></titleStmt>
      <publicationStmt><p>An example.</p></publicationStmt>
      <sourceDesc><p>Written for lrtag.</p></sourceDesc>
    </fileDesc>
  </teiHeader>
  <text>
    <body>
      <p>Dit het <hi>baie</hi> gereën. Die rivier is vol.</p>
    </body>
  </text>
</TEI>
