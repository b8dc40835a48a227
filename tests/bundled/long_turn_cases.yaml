# Model-written, and kept out of all training. Each furious sentence is put after the ten plain ones of its language.
en:
  plain: I placed the order on the ninth of March. It was for a desk lamp and two bulbs. The reference ends in 4471.
    I paid with the card on my account. The address is the one in Mill Lane. A neighbour can take parcels in. The lamp
    is the grey model. I have the receipt as a file. I am at home on Thursdays. My phone number has not changed.
  furious:
  - I am absolutely furious with you people!
  - You are a bunch of incompetent liars and I have had enough.
  - This is outrageous and I want my money back now.
  - How dare you treat me like this!
de:
  plain: Ich habe am neunten März bestellt. Es ging um eine Lampe und zwei Birnen. Die Nummer endet auf 4471. Bezahlt
    habe ich mit Karte. Die Adresse ist die im Mühlenweg. Ein Nachbar nimmt Pakete an. Die Lampe ist das graue Modell.
    Den Beleg habe ich als Datei. Donnerstags bin ich zu Hause. Meine Telefonnummer ist dieselbe.
  furious:
  - Ich bin stinksauer auf euren Saftladen!
  - Das ist eine bodenlose Frechheit, mir reicht es jetzt.
es:
  plain: Hice el pedido el nueve de marzo. Era una lámpara con dos bombillas. La referencia acaba en 4471. Pagué con
    tarjeta. La dirección es la de la calle Molino. Un vecino puede recoger paquetes. La lámpara es el modelo gris.
    Tengo el recibo en un archivo. Los jueves estoy en casa. Mi teléfono es el mismo.
  furious:
  - ¡Estoy furiosa, sois unos sinvergüenzas!
  - Esto es indignante y no pienso aguantarlo más.
