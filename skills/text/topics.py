"""The words by which a `never` topic is known. They lean towards leaving out too much."""

# A * stands for any letters.
TOPICS = {
    "finance": """
        finance*, financial*, salary, salaries, wage, wages, paycheck*, payslip*, pay raise, pay rise, income,
        I earn, I make $*, net worth, savings, debt, debts, loan, loans, mortgage*, overdraft*, bankrupt*,
        bank account*, my bank, bank balance, credit card*, credit score*, tax, taxes, irs, hmrc, pension*, 401k,
        401(k), ira, roth, invest, invests, invested, investing, investment*, my portfolio, stock market, stocks,
        index fund*, etf, etfs, dividend*, brokerage, crypto, cryptocurrenc*, bitcoin, iban, my rent, in rent,
        my budget, inheritance tax, I owe, we owe, money, my bonus, retirement fund*, alimony, earnings, I earned,
        get paid, got paid, I'm paid, a raise, take-home, annual bonus, I inherited, an inheritance from,
        my inheritance, checking account*, current account*, overdrawn, I bank, refinanc*, remortgag*,
        down payment*, for rent, on rent, our rent, our budget, household budget, monthly budget, can't afford,
        cannot afford, I'm broke, I am broke, my isa, rsu, rsus, stock option*, my shares, bought shares,
        sold shares, ethereum, vanguard, annuit*, universal credit, food stamps, child support, emergency fund*,
        mutual fund*, capital gains, credit rating, payday, my pay, hourly rate, day rate, foreclos*, insolven*""",
    "health": """
        health, medical*, medicat*, medicine*, meds, diagnos*, symptom*, doctor, doctors, physician*, my gp,
        hospital, hospitals, hospitali*ed, clinic, surgery, surgeon*, therapy, therapist*, psychiatr*,
        psychologist*, prescri*, dose, doses, dosage, illness*, disease*, disorder*, syndrome*, chronic*, cancer*,
        tumo*r, chemo, chemotherapy, diabet*, insulin, metformin, asthma*, allerg*, coeliac, celiac, intoleran*,
        epilep*, migraine*, arthritis, depress*, antidepress*, anxiety, panic attack*, adhd, autis*, bipolar, ptsd,
        ocd, insomnia, pregnan*, miscarriage*, ivf, fertility, menopaus*, hiv, blood pressure, blood sugar,
        blood test*, hypertension, cholesterol, thyroid*, hypothyroid*, heart attack*, injury, injuries, injured,
        disabilit*, addict*, rehab, sober, sertraline, ibuprofen, adderall, prozac, zoloft, ozempic, antibiotic*,
        back pain, knee pain, chest pain, dentist*, suicid*, dementia, alzheimer*, parkinson*, crohn*, ibs, eczema,
        multiple sclerosis, covid*, infection*, vaccin*, mri, had a stroke, lupus, hurts, pain in my, bad back,
        bad knee, the er, emergency room, a1c, hba1c, bmi, apnea, apnoea, cpap, headaches, nausea*, fever, flu,
        I'm sick, been sick, I'm ill, been ill, sick leave, fractur*, sprain*, concussion*, broke my arm,
        broke my leg, broke my wrist, broke my ankle, physio, physiotherap*, chiropract*, statin, statins, pcos,
        dermatolog*, cardiolog*, oncolog*, neurolog*, gynecolog*, gynaecolog*, urolog*, endocrin*, rheumat*,
        pediatric*, paediatric*, dyslex*, dysprax*, inhaler*, epipen*, heart condition*, heart failure, arrhythmi*,
        pacemaker*, hip replacement, knee replacement, transplant list, dialysis, psoriasis, acne, anorexi*,
        bulimi*, an alcoholic, recovering alcoholic, alcoholism, the pill, pills, contracepti*, birth control,
        abortion*, my period, my periods, schizo*, psychosis, psychotic, self-harm*, counseling, counselling,
        biops*, hearing aid*, hearing loss, gout, reflux, gerd, ulcer*, hernia*, sciatica, wheelchair*, kidney stone*,
        kidneys, seizure*, pneumonia, melanoma*, lymphoma*, carcinoma*, glaucoma, cataract*, vertigo, obes*,
        endometriosis, osteopor*, scoliosis, fibrosis, cirrhosis, thrombosis, anemia, anaemia, anemic, anaemic,
        lexapro, xanax, valium, ritalin, vyvanse, wellbutrin, bupropion, wegovy, mounjaro, warfarin, prednis*,
        gabapentin, levothyroxine, lamotrigine, amlodipine, paracetamol, hrt""",
    "relationships": """
        girlfriend*, boyfriend*, wife, husband*, spouse*, my partner*, fianc*, my ex, dating, tinder, divorc*,
        breakup, broke up, marriage*, married, an affair, sex, sexual*, gay, lesbian*, bisexual*, custody""",
    "politics": """
        politic*, election*, I vote*, voted, voting, democrat, democrats, republican*, labour party, tory, tories,
        left-wing, right-wing, socialis*, communis*, trade union*, activis*, protest, protests""",
    "religion": """
        religio*, church*, mosque*, synagogue*, pray, prays, prayer*, praying, christian, christians, christianity,
        catholic*, muslim*, islam*, jewish, judaism, hindu*, buddhis*, sikh*, atheis*, bible, quran, torah, ramadan,
        my faith, kosher, halal""",
    "legal": """
        lawyer*, attorney*, solicitor*, lawsuit*, sued, suing, court case*, court date*, in court, arrested,
        criminal record*, convict*, probation, parole, prison*, my visa, immigration, asylum, deport*, legal advice""",
}
ALIASES = {"money": "finance", "finances": "finance", "financial": "finance", "medical": "health"}

_EVERY = r"(?:an?|per|each|/) ?(?:hour|hr|day|week|month|year|annum)\b"
# What no list can hold: amounts, doses, and the endings of the names of drugs and conditions. For lower-case text.
SHAPES = {
    "finance": r"[$€£¥₹] ?\d[\d,.]{0,12}(?:k\b|,\d{3}|\d{3})|\d[\d,.]{2,12} ?(?:dollars|euros|pounds|usd|eur|gbp)\b"
    rf"|[$€£¥₹] ?\d[\d,.]{{0,12}} ?{_EVERY}"
    r"|\b(?:make|making|earns?|earning|saved|paid) (?:\w+ )?[$€£¥₹]?\d+(?:k\b|,\d{3})"
    r"|\d(?:k|,\d{3}) saved\b",
    "health": r"\d ?(?:mg|mcg|iu)\b|(?<=[a-z]{3})(?:itis|ectomy|plasty|(?<!nost)algia|[ck]a?emia|[aio]pril|statin"
    r"|(?<!l)olol|sartan|prazole|oxetine|alopram|cillin|mycin|azepam|glutide|triptyline)\b",
}

# Phrases in which a topic's word means something else. One that could mean either, as "health check" can, is not here.
FIGURES = r"""
    (?:technical|tech|design|code|sleep)[ -]debt | (?:daylight|time|space|energy|memory)[ -]savings
  | invest(?:s|ed|ing)?\ (?:\w+\ ){0,3}(?:time|effort|energy)\b | time\ investment | (?:inter)?library\ loans?
  | (?:chicken|beef|vegetable|fish|film)\ stocks | (?:node:|web\ )crypto | crypto\ (?:module|library|api)
  | a\ raise\ statement | afford\ (?:any\ |the\ |more\ )?(?:downtime|delays?|latency|to\ wait)
  | (?:make|making|saved)\ (?:\w+\ )?\d[\d,k]{1,12}
    \ (?:run|race|steps|words|rows|records|requests|calls|files|lines|images|photos|tokens)
  | (?:battery|cluster|code|container|disk|drive|node|pod|server|soil)\ health | /health
  | health[ _-](?:check[ _-])?(?:endpoint|probe|route|bar\b|points)
  | diagnos\w{1,5}\ (?:\w+\ ){0,2}(?:bug|error|crash|outage|build|network|query)
  | (?:brew|flutter|npm|spin)\ doctor | impost[eo]r\ syndrome | cabin\ fever
  | fever\ (?:dream|pitch) | hurts\ (?:\w+\ )?(?:performance|readability|accuracy|seo|sales|conversions?)
  | (?:it\ )?never\ hurts\ to | (?:maintenance|deployment|dependency|merge|admin|scaling)\ headaches
  | nav[ -]pills | (?:lamb|ox|devilled)\ kidneys | great\ depression | prescriptive | (?:carbon|radiocarbon)\ dating
  | dating\ (?:back\ to|from\ (?:the\ )?\d) | leader\ election | chain\ of\ custody
"""
